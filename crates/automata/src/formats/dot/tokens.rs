//! The tokens of DOT.

use std::fmt::{self, Display};

use crate::formats::FormatError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A keyword, a name or a number.
    Bare(&'a str),
    /// What stands between quotes, or between the angle brackets of an HTML string.
    Quoted(&'a str),
    Arrow,
    Mark(char),
    End,
}

impl Token<'_> {
    pub(super) fn is_keyword(self, keyword: &str) -> bool {
        matches!(self, Self::Bare(text) if text.eq_ignore_ascii_case(keyword))
    }
}

impl Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bare(text) | Self::Quoted(text) => write!(out, "`{text:.40}`"),
            Self::Arrow => write!(out, "`->`"),
            Self::Mark(mark) => write!(out, "`{}`", mark.escape_debug()),
            Self::End => write!(out, "the end of the file"),
        }
    }
}

/// A cursor that stands on one token.
pub(super) struct Tokens<'a> {
    rest: &'a str,
    lines_passed: usize,
    /// The first and last line of the latest run of quotes that each span lines.
    long_quote: Option<(usize, usize)>,
    pub(super) current: Token<'a>,
    pub(super) line: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self, FormatError> {
        let mut tokens =
            Self { rest: text, lines_passed: 0, long_quote: None, current: Token::End, line: 1 };
        tokens.advance()?;
        Ok(tokens)
    }

    /// Passes the current token if it is `token`, and says whether it was.
    pub(super) fn eat(&mut self, token: Token<'_>) -> Result<bool, FormatError> {
        let found = self.current == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// Passes the current token if it is `keyword`, and says whether it was.
    pub(super) fn eat_keyword(&mut self, keyword: &str) -> Result<bool, FormatError> {
        Ok(self.current.is_keyword(keyword) && self.eat(self.current)?)
    }

    pub(super) fn expect(&mut self, token: Token<'_>) -> Result<(), FormatError> {
        if self.eat(token)? { Ok(()) } else { Err(self.expected(token)) }
    }

    /// Passes an identifier, which the grammar needs here as `role`.
    pub(super) fn identifier(&mut self, role: &str) -> Result<&'a str, FormatError> {
        let (Token::Bare(text) | Token::Quoted(text)) = self.current else {
            return Err(self.expected(role));
        };
        self.advance()?;
        Ok(text)
    }

    pub(super) fn expected(&self, wanted: impl Display) -> FormatError {
        FormatError::at(self.line, format!("expected {wanted}, but found {}", self.current))
    }

    /// A quote that lacks its end takes the next one's start for it, and the fault shows only there.
    pub(super) fn blame_open_quote(&self, error: FormatError) -> FormatError {
        match self.long_quote {
            Some((first, last)) if (first..=last).contains(&self.line) => FormatError::at(
                first,
                format!("a quote opens here and is not closed on this line, so that at {error}"),
            ),
            _ => error,
        }
    }

    fn advance(&mut self) -> Result<(), FormatError> {
        self.skip_blanks()?;
        self.line = self.lines_passed + 1;
        let is_bare = |c: char| {
            c.is_ascii_alphanumeric()
                || c == '_'
                || c == '.'
                || !(c.is_ascii() || c.is_whitespace())
        };
        self.current = match self.rest.as_bytes() {
            [] => Token::End,
            [b'"', ..] => self.enclosed(closing_quote(self.rest), "quote")?,
            [b'<', ..] => self.enclosed(closing_angle(self.rest), "`<`")?,
            [b'-', b'>', ..] => {
                self.take(2);
                Token::Arrow
            }
            bytes => {
                let sign = usize::from(matches!(bytes, [b'-', b'0'..=b'9' | b'.', ..]));
                match self.rest.len() - self.rest[sign..].trim_start_matches(is_bare).len() {
                    0 => Token::Mark(char::from(self.take(1).as_bytes()[0])),
                    length => Token::Bare(self.take(length)),
                }
            }
        };
        Ok(())
    }

    fn skip_blanks(&mut self) -> Result<(), FormatError> {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            let comment = match self.rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => {
                    self.rest[2..].find("*/").ok_or_else(|| self.unclosed("comment"))? + 4
                }
                _ => return Ok(()),
            };
            self.take(comment);
        }
    }

    fn enclosed(&mut self, close: Option<usize>, opener: &str) -> Result<Token<'a>, FormatError> {
        let close = close.ok_or_else(|| self.unclosed(opener))?;
        let text = &self.take(close + 1)[1..close];
        if text.contains('\n') {
            let earlier = self.long_quote.filter(|&(_, last)| last == self.line);
            let first = earlier.map_or(self.line, |(first, _)| first);
            self.long_quote = Some((first, self.lines_passed + 1));
        }
        Ok(Token::Quoted(text))
    }

    fn unclosed(&self, opener: &str) -> FormatError {
        FormatError::at(self.lines_passed + 1, format!("this {opener} is never closed"))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.lines_passed += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut escaped = true;
    text.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })
}

fn closing_angle(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().position(|byte| {
        depth += i64::from(byte == b'<') - i64::from(byte == b'>');
        depth == 0
    })
}
