//! Tensors that are taken by their names, for formats in which a name says what a tensor is.

use std::collections::BTreeMap;

use autex_neural::weights::{Linear, Matrix, Norm};

use crate::LoadError;
use crate::tensor::Tensor;

/// The tensors that have found no place yet. Each is moved out, so a large model is not held twice.
pub(crate) struct Named(BTreeMap<String, Tensor>);

impl FromIterator<Tensor> for Named {
    fn from_iter<I: IntoIterator<Item = Tensor>>(tensors: I) -> Self {
        Self(tensors.into_iter().map(|tensor| (tensor.name.clone(), tensor)).collect())
    }
}

impl Named {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn matrix(&mut self, name: &str) -> Result<Matrix, LoadError> {
        self.optional_matrix(name)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn optional_matrix(&mut self, name: &str) -> Result<Option<Matrix>, LoadError> {
        self.0.remove(name).map(Tensor::into_matrix).transpose()
    }

    pub(crate) fn vector(&mut self, name: &str) -> Result<Vec<f32>, LoadError> {
        self.optional_vector(name)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn optional_vector(&mut self, name: &str) -> Result<Option<Vec<f32>>, LoadError> {
        self.0.remove(name).map(|tensor| tensor.vector(tensor.values.len())).transpose()
    }

    /// The `weight` of a module, and its `bias` if it has one.
    pub(crate) fn linear(&mut self, module: &str) -> Result<Linear, LoadError> {
        let weight = self.matrix(&format!("{module}.weight"))?;
        Ok(Linear { weight, bias: self.optional_vector(&format!("{module}.bias"))? })
    }

    /// Several linear modules over one input, as one with all their outputs.
    pub(crate) fn stacked(&mut self, modules: &[String]) -> Result<Linear, LoadError> {
        let mut values = Vec::new();
        let mut biases = Vec::new();
        let mut columns = None;
        for module in modules {
            let Linear { weight, bias } = self.linear(module)?;
            let bias = bias.unwrap_or_else(|| vec![0.0; weight.rows()]);
            if *columns.get_or_insert(weight.columns()) != weight.columns()
                || bias.len() != weight.rows()
            {
                return Err(LoadError::tensor(
                    &format!("{module}.weight"),
                    "does not fit its layer",
                ));
            }
            values.extend_from_slice(weight.values());
            biases.extend(bias);
        }
        let weight = Matrix::new(biases.len(), columns.unwrap_or(0), values)?;
        Ok(Linear { weight, bias: Some(biases) })
    }

    pub(crate) fn norm(
        &mut self,
        module: &str,
        epsilon: f32,
        centres: bool,
    ) -> Result<Norm, LoadError> {
        let scale = self.vector(&format!("{module}.weight"))?;
        let shift = self.optional_vector(&format!("{module}.bias"))?;
        Ok(Norm { scale, shift, epsilon, centres })
    }

    /// Fails if a tensor is left that is not `unused`, and else gives the names of those left.
    pub(crate) fn finish(self, unused: impl Fn(&str) -> bool) -> Result<Vec<String>, LoadError> {
        match self.0.values().find(|tensor| !unused(&tensor.name)) {
            Some(tensor) => {
                Err(LoadError::tensor(&tensor.name, "belongs to no layer that the file lists"))
            }
            None => Ok(self.0.into_keys().collect()),
        }
    }
}

fn missing(name: &str) -> LoadError {
    LoadError::tensor(name, "is missing")
}
