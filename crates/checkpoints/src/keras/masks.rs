//! Which layers see the mask, and whether the outputs depend on the padding.
//!
//! A mask travels with a tensor until a layer drops it. Padding leaves no trace only if every layer
//! that relates one position to another has the mask and heeds it.

use super::graph::{Comparison, Link, NamedMask};
use crate::{Conventions, LoadError};

pub(super) struct Masks {
    /// Whether the values come with a mask, if that is known.
    is_carried: Option<bool>,
    /// How many links stand before the embedding, and so give the symbols themselves.
    symbols: Option<usize>,
    /// What a `Masking` layer compares, and whether that hides the padding.
    masking: Option<(Comparison, bool)>,
    /// Whether the model has a mask anywhere.
    pub(super) exist: bool,
    /// Whether a layer has read the padding like any other position.
    pub(super) is_padding_read: bool,
}

impl Masks {
    pub(super) fn new() -> Self {
        Self {
            is_carried: Some(false),
            symbols: None,
            masking: None,
            exist: false,
            is_padding_read: false,
        }
    }

    /// An embedding, after so many links, makes a mask or none.
    pub(super) fn embed(&mut self, links: usize, masks: bool) {
        self.symbols = Some(links);
        self.start(masks);
    }

    /// A `Masking` layer replaces the mask with its own.
    pub(super) fn compare(&mut self, comparison: Comparison, hides_padding: bool) {
        self.masking = Some((comparison, hides_padding));
        self.start(hides_padding);
    }

    fn start(&mut self, masks: bool) {
        self.is_carried = Some(masks);
        self.exist |= masks;
    }

    /// Whether the layer is given a mask, if that is known. Call it once for each link, in order.
    pub(super) fn pass(&mut self, link: &Link<'_>) -> Result<Option<bool>, LoadError> {
        let Link { node, mask } = link;
        let given = match *mask {
            NamedMask::Unsaid => self.is_carried,
            NamedMask::None => self.is_carried.filter(|is_carried| !is_carried),
            NamedMask::Some(named) => {
                let is_of_symbols = self.symbols.is_some_and(|links| named.links <= links);
                match self.masking {
                    _ if is_of_symbols && named.value == 0.0 && !named.of_vectors => Some(true),
                    Some((own, hides_padding)) if own == named => Some(hides_padding),
                    _ => return Err(node.refusal("has a mask that is not `input != 0`")),
                }
            }
        };
        self.exist |= given == Some(true);
        let is_settled = given == self.is_carried || node.release.hands_named_masks_on();
        self.is_carried =
            match (given.filter(|_| is_settled), node.release.hands_mask_on(node.class)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (Some(true), Some(true)) => Some(true),
                _ => None,
            };
        Ok(given)
    }
}

/// Whether a layer that would heed a mask is `given` one.
pub(super) fn settle(
    given: Option<bool>,
    conventions: &mut Conventions,
) -> Result<bool, LoadError> {
    given.map_or_else(|| conventions.ask("mask", &[("kept", true), ("dropped", false)]), Ok)
}
