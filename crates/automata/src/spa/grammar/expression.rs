//! The right-hand side of a rule, kept short as it is built.

use super::Rule;
use crate::Symbol;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Expression {
    /// Any one of these symbols.
    Symbols(Vec<Symbol>),
    Rule(Rule),
    Sequence(Vec<Expression>),
    Choice(Vec<Expression>),
    Optional(Box<Expression>),
    Star(Box<Expression>),
    Plus(Box<Expression>),
}

impl Expression {
    pub(super) const EMPTY: Self = Self::Sequence(Vec::new());

    /// This, followed by `next`.
    pub(super) fn then(self, next: Self) -> Self {
        let mut factors = self.into_factors();
        for factor in next.into_factors() {
            match factor {
                Self::Star(inner) if factors.ends_with(inner.factors()) => {
                    factors.truncate(factors.len() - inner.factors().len());
                    factors.push(Self::Plus(inner));
                }
                other => factors.push(other),
            }
        }
        Self::sequence(factors)
    }

    /// This or `other`, which have no word in common.
    pub(super) fn or(self, other: Self) -> Self {
        let (mut choices, ours_optional) = self.into_choices();
        let (others, theirs_optional) = other.into_choices();
        for other in others {
            match choices.iter().enumerate().find_map(|(at, c)| Some((at, c.merged(&other)?))) {
                Some((at, merged)) => choices[at] = merged,
                None => choices.push(other),
            }
        }
        choices.sort_by_key(|choice| !matches!(choice, Self::Symbols(_)));
        let choice = if choices.len() == 1 { choices.remove(0) } else { Self::Choice(choices) };
        match choice {
            _ if !ours_optional && !theirs_optional => choice,
            Self::Plus(inner) | Self::Star(inner) => Self::Star(inner),
            _ => Self::Optional(Box::new(choice)),
        }
    }

    /// This, any number of times.
    pub(super) fn repeated(self) -> Self {
        match self {
            Self::Optional(inner) | Self::Star(inner) | Self::Plus(inner) => Self::Star(inner),
            other => Self::Star(Box::new(other)),
        }
    }

    /// One expression for two choices that are both symbols, or that start or end alike.
    fn merged(&self, other: &Self) -> Option<Self> {
        if let (Self::Symbols(ours), Self::Symbols(theirs)) = (self, other) {
            return Some(Self::Symbols([&ours[..], theirs].concat()));
        }
        let (ours, theirs) = (self.factors(), other.factors());
        let front = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let back = ours[front..].iter().rev().zip(theirs[front..].iter().rev());
        let back = back.take_while(|(a, b)| a == b).count();
        // A closer that two calls share is not worth tearing them apart for.
        let ends_in_call = matches!(ours, [.., Self::Rule(_), _]);
        if front == 0 && (back == 0 || ends_in_call) {
            return None;
        }
        let middle =
            |factors: &[Self]| Self::sequence(factors[front..factors.len() - back].to_vec());
        let start = Self::sequence(ours[..front].to_vec());
        let end = Self::sequence(ours[ours.len() - back..].to_vec());
        Some(start.then(middle(ours).or(middle(theirs))).then(end))
    }

    fn sequence(mut factors: Vec<Self>) -> Self {
        if factors.len() == 1 { factors.remove(0) } else { Self::Sequence(factors) }
    }

    fn factors(&self) -> &[Self] {
        match self {
            Self::Sequence(factors) => factors,
            other => std::slice::from_ref(other),
        }
    }

    fn into_factors(self) -> Vec<Self> {
        match self {
            Self::Sequence(factors) => factors,
            other => vec![other],
        }
    }

    /// The choices other than the empty word, and whether that is one too.
    fn into_choices(self) -> (Vec<Self>, bool) {
        match self {
            Self::Choice(choices) => (choices, false),
            Self::Optional(inner) => (inner.into_choices().0, true),
            empty if empty == Self::EMPTY => (Vec::new(), true),
            other => (vec![other], false),
        }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Symbols(_) | Self::Rule(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Optional(inner) | Self::Star(inner) | Self::Plus(inner) => {
                std::slice::from_ref(inner)
            }
        }
    }

    /// The number of terminals and nonterminals that are written.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Symbols(_) | Self::Rule(_) => 1,
            other => other.parts().iter().map(Self::size).sum(),
        }
    }

    pub(super) fn visit_rules(&self, visit: &mut impl FnMut(Rule)) {
        match self {
            Self::Rule(rule) => visit(*rule),
            other => other.parts().iter().for_each(|part| part.visit_rules(visit)),
        }
    }
}
