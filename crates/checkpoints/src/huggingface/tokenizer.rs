//! A folder's tokenizer: the names of the inputs, and texts as inputs.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::json;

use super::family::Family;
use super::files::{read_json, read_text};
use crate::LoadError;

/// The tokenizer that came with a model.
pub struct Tokenizer {
    #[cfg(feature = "tokenizers")]
    inner: tokenizers::Tokenizer,
    inputs: usize,
    end: Option<usize>,
    /// The name of the token for whatever the tokenizer does not know.
    unknown: Option<String>,
}

/// The special tokens that a tokenizer puts around every text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Those before it.
    pub before: Vec<usize>,
    /// Those after it.
    pub after: Vec<usize>,
}

impl Tokenizer {
    /// The folder's tokenizer, if it has one, for a model of so many `inputs` that ends a text with `end`.
    pub(super) fn read(
        folder: &Path,
        family: Family,
        inputs: usize,
        end: Option<usize>,
    ) -> Result<Option<Self>, LoadError> {
        let json = match read_text(folder, "tokenizer.json")? {
            None if family.is_bert() => word_piece(folder)?,
            json => json,
        };
        if json.is_none() && folder.join("tokenizer_config.json").is_file() {
            let fault = "the folder's tokenizer has no tokenizer.json; write one with \
                         `AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)`";
            return Err(LoadError::Unsupported(fault.into()));
        }
        json.map(|json| Self::parse(&json, inputs, end.filter(|&end| end < inputs))).transpose()
    }

    /// The token with which a language model ends a text.
    pub fn end(&self) -> Option<usize> {
        self.end
    }

    /// A distinct name for each input. One that has no token is named by its number.
    pub fn names(&self) -> Vec<String> {
        let mut taken = FxHashSet::default();
        let name = |input| {
            let token =
                self.token(input).filter(|token| !token.is_empty() && taken.insert(token.clone()));
            token.unwrap_or_else(|| format!("<input-{input}>"))
        };
        (0..self.inputs).map(name).collect()
    }

    /// The inputs for `text`, with nothing around them. It must not be unknown to the tokenizer.
    pub fn encode(&self, text: &str) -> Result<Vec<usize>, LoadError> {
        let inputs = self.tokens(text, false)?;
        let unknown = self.unknown.as_deref().filter(|name| !text.contains(name));
        if unknown.is_some() && inputs.iter().any(|&input| self.token(input).as_deref() == unknown)
        {
            return Err(LoadError::Convention(format!(
                "the tokenizer has no token for {:?}",
                text.trim()
            )));
        }
        Ok(inputs)
    }

    /// What goes around a text, found from one that the tokenizer knows.
    pub fn frame(&self) -> Result<Frame, LoadError> {
        let mut frames = (0..self.inputs).rev().filter_map(|input| {
            let text = self.token(input)?;
            let bare = self.tokens(&text, false).ok().filter(|bare| !bare.is_empty())?;
            let framed = self.tokens(&text, true).ok()?;
            let mut places =
                framed.windows(bare.len()).enumerate().filter(|(_, part)| *part == bare);
            let (start, _) = places.next().filter(|_| places.next().is_none())?;
            Some(Frame {
                before: framed[..start].to_vec(),
                after: framed[start + bare.len()..].to_vec(),
            })
        });
        let fault = "the tokenizer encodes none of its own tokens";
        frames.next().ok_or_else(|| LoadError::Unsupported(fault.into()))
    }
}

#[cfg(feature = "tokenizers")]
impl Tokenizer {
    fn parse(json: &str, inputs: usize, end: Option<usize>) -> Result<Self, LoadError> {
        #[derive(serde::Deserialize)]
        struct File {
            model: Model,
        }
        #[derive(serde::Deserialize)]
        struct Model {
            unk_token: Option<String>,
        }
        let unknown = serde_json::from_str::<File>(json).map_err(failed)?.model.unk_token;
        Ok(Self { inner: tokenizers::from_str(json).map_err(failed)?, inputs, end, unknown })
    }

    fn token(&self, input: usize) -> Option<String> {
        self.inner.id_to_token(input.try_into().ok()?)
    }

    fn tokens(&self, text: &str, add_special_tokens: bool) -> Result<Vec<usize>, LoadError> {
        use tokenizers::{EncodeOptions, Override};
        let mut options = EncodeOptions::default();
        options.add_special_tokens = add_special_tokens;
        options.padding = Override::Off;
        options.truncation = Override::Off;
        let encodings = self.inner.encode(text, &options).wait().map_err(failed)?;
        let tokens =
            Vec::from_iter(encodings.iter().flat_map(|one| one.ids()).map(|&id| id as usize));
        match tokens.iter().find(|&&token| token >= self.inputs) {
            Some(token) => {
                Err(failed(format!("it gives token {token}, for which the model has no input")))
            }
            None => Ok(tokens),
        }
    }
}

#[cfg(not(feature = "tokenizers"))]
impl Tokenizer {
    fn parse(_: &str, _: usize, _: Option<usize>) -> Result<Self, LoadError> {
        Err(failed("this build reads none; build it with the Cargo feature `tokenizers`"))
    }

    fn token(&self, _: usize) -> Option<String> {
        None
    }

    fn tokens(&self, _: &str, _: bool) -> Result<Vec<usize>, LoadError> {
        Ok(Vec::new())
    }
}

fn failed(cause: impl std::fmt::Display) -> LoadError {
    LoadError::Unsupported(format!("the tokenizer: {cause}"))
}

/// The `tokenizer.json` that `transformers` makes of a BERT's `vocab.txt`.
fn word_piece(folder: &Path) -> Result<Option<String>, LoadError> {
    let Some(text) = read_text(folder, "vocab.txt")? else { return Ok(None) };
    let vocabulary = serde_json::Map::from_iter(
        text.lines().zip(0_u32..).map(|(token, id)| (token.into(), id.into())),
    );
    let (Some(first), Some(last)) = (vocabulary.get("[CLS]"), vocabulary.get("[SEP]")) else {
        return Ok(None);
    };
    let config = read_json(folder, "tokenizer_config.json")?.unwrap_or_default();
    let is_on = |key: &str| config[key].as_bool().unwrap_or(true);
    let special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"].into_iter().filter_map(|token| {
        Some(json!({
            "id": vocabulary.get(token)?, "content": token, "special": true, "normalized": false,
            "single_word": false, "lstrip": false, "rstrip": false,
        }))
    });
    let tokenizer = json!({
        "version": "1.0",
        "added_tokens": Vec::from_iter(special),
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": is_on("tokenize_chinese_chars"),
            "strip_accents": config["strip_accents"],
            "lowercase": is_on("do_lower_case"),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", first], "sep": ["[SEP]", last]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    });
    Ok(Some(tokenizer.to_string()))
}
