//! A node with its inputs.

use crate::onnx::array::Array;
use crate::onnx::proto::{Attribute, Node};

pub(super) struct Call<'g> {
    pub(super) node: &'g Node,
    pub(super) inputs: Vec<Option<Array>>,
}

impl<'g> Call<'g> {
    pub(super) fn operator(&self) -> &'g str {
        &self.node.operator
    }

    pub(super) fn input(&self, at: usize) -> Option<&Array> {
        self.inputs.get(at)?.as_ref()
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&'g Attribute> {
        self.node.attribute(name)
    }

    pub(super) fn integer(&self, name: &str, default: i64) -> i64 {
        self.node.integer(name, default)
    }

    pub(super) fn float(&self, name: &str, default: f32) -> f32 {
        self.attribute(name).map_or(default, |attribute| attribute.float)
    }

    pub(super) fn text(&self, name: &str) -> Option<&'g [u8]> {
        self.node.text(name)
    }

    /// A list that older operator sets give as an attribute, and newer ones as an input.
    pub(super) fn integers(&self, name: &str, input: usize) -> Option<Vec<i64>> {
        let attribute = self.attribute(name).map(|attribute| attribute.integers.clone());
        attribute.or_else(|| self.input(input).map(Array::integers))
    }

    /// The first input's axis that the attribute `axis` names.
    pub(super) fn axis(&self, default: i64) -> Option<usize> {
        self.input(0)?.axis(self.integer("axis", default))
    }
}
