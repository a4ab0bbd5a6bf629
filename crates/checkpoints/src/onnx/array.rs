//! The values that pass between a graph's nodes while it is traced.

use std::sync::Arc;

use crate::tensor::{Allowance, gather};
use autex_neural::weights::Matrix;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Real,
    /// Booleans too.
    Integer,
    /// Not numbers, but tags that say which value of which layer would stand there.
    Traced,
}

/// Whatever makes a new array pays for it first, and gives none if the shapes do not fit.
#[derive(Clone, Debug)]
pub(super) struct Array {
    pub(super) kind: Kind,
    pub(super) shape: Vec<usize>,
    /// As many as the product of the shape, with the last axis running fastest.
    pub(super) values: Arc<Vec<f64>>,
}

impl Array {
    pub(super) fn new(kind: Kind, shape: Vec<usize>, values: Vec<f64>) -> Self {
        Self { kind, shape, values: Arc::new(values) }
    }

    pub(super) fn vector(kind: Kind, values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        Self::new(kind, vec![values.len()], values)
    }

    /// The array whose value at each flat position is `value` of that.
    pub(super) fn generate(
        kind: Kind,
        shape: Vec<usize>,
        allowance: &mut Allowance,
        value: impl FnMut(usize) -> Option<f64>,
    ) -> Option<Self> {
        let count = allowance.spend_on(&shape).ok()?;
        Some(Self::new(kind, shape, (0..count).map(value).collect::<Option<_>>()?))
    }

    pub(super) fn zeros(&self) -> Self {
        Self::new(Kind::Real, self.shape.clone(), vec![0.0; self.values.len()])
    }

    pub(super) fn is_traced(&self) -> bool {
        self.kind == Kind::Traced
    }

    /// The number that stands at every position.
    pub(super) fn uniform(&self) -> Option<f64> {
        let (&first, rest) = self.values.split_first()?;
        (!self.is_traced() && rest.iter().all(|&value| value == first)).then_some(first)
    }

    pub(super) fn integers(&self) -> Vec<i64> {
        self.values.iter().map(|&value| value as i64).collect()
    }

    pub(super) fn floats(&self) -> Vec<f32> {
        self.values.iter().map(|&value| value as f32).collect()
    }

    pub(super) fn matrix(&self) -> Option<Matrix> {
        let [rows, columns] = self.shape[..] else { return None };
        Matrix::new(rows, columns, self.floats()).ok()
    }

    /// The axis of this number, which counts from the end if it is negative.
    pub(super) fn axis(&self, number: i64) -> Option<usize> {
        position(number, self.shape.len())
    }

    /// How far apart the neighbours along each axis lie.
    pub(super) fn strides(&self) -> Vec<usize> {
        (1..=self.shape.len()).map(|axis| self.shape[axis..].iter().product()).collect()
    }

    pub(super) fn reshaped(&self, shape: Vec<usize>, allowance: &mut Allowance) -> Option<Self> {
        let fits = allowance.spend_on(&shape).ok()? == self.values.len();
        fits.then(|| Self { shape, ..self.clone() })
    }

    /// Axis `order[0]` comes first, and so on.
    pub(super) fn transposed(&self, order: &[usize], allowance: &mut Allowance) -> Option<Self> {
        let rank = self.shape.len();
        require(order.len() == rank && (0..rank).all(|axis| order.contains(&axis)))?;
        let pick = |of: &[usize]| order.iter().map(|&axis| of[axis]).collect::<Vec<_>>();
        self.strided(pick(&self.shape), &pick(&self.strides()), allowance)
    }

    /// Repeated along its axes of length 1, and along new ones in front, to fill `shape`.
    pub(super) fn expanded(&self, shape: &[usize], allowance: &mut Allowance) -> Option<Self> {
        let new = shape.len().checked_sub(self.shape.len())?;
        let mut strides = vec![0; new];
        for ((&own, &wanted), stride) in self.shape.iter().zip(&shape[new..]).zip(self.strides()) {
            require(own == wanted || own == 1)?;
            strides.push(if own == wanted { stride } else { 0 });
        }
        self.strided(shape.to_vec(), &strides, allowance)
    }

    /// The slices at `indices` along `axis`.
    pub(super) fn take(
        &self,
        axis: usize,
        indices: &[usize],
        allowance: &mut Allowance,
    ) -> Option<Self> {
        let mut shape = self.shape.clone();
        let length = std::mem::replace(shape.get_mut(axis)?, indices.len());
        require(indices.iter().all(|&index| index < length))?;
        let inner = self.strides()[axis];
        Self::generate(self.kind, shape, allowance, |at| {
            let (outer, index) = (at / inner / indices.len(), indices[at / inner % indices.len()]);
            Some(self.values[(outer * length + index) * inner + at % inner])
        })
    }

    /// With `axis` moved to the end, so that each row is a lane along it.
    pub(super) fn lanes(&self, axis: usize, allowance: &mut Allowance) -> Option<Self> {
        let others = (0..self.shape.len()).filter(|&other| other != axis);
        self.transposed(&others.chain([axis]).collect::<Vec<_>>(), allowance)
    }

    fn strided(
        &self,
        shape: Vec<usize>,
        strides: &[usize],
        allowance: &mut Allowance,
    ) -> Option<Self> {
        allowance.spend_on(&shape).ok()?;
        let values = gather(&self.values, 0, &shape, strides)?;
        Some(Self::new(self.kind, shape, values))
    }
}

/// The shape that NumPy's broadcasting gives, if these fit each other at all.
pub(super) fn common_shape(first: &[usize], second: &[usize]) -> Vec<usize> {
    let length = |shape: &[usize], back| shape.iter().nth_back(back).copied().unwrap_or(1);
    let common = |back| match length(first, back) {
        1 => length(second, back),
        length => length,
    };
    (0..first.len().max(second.len())).rev().map(common).collect()
}

/// The place among `count` that `index` names, which counts from the end if it is negative.
pub(super) fn position(index: i64, count: usize) -> Option<usize> {
    let index = if index < 0 { index + count as i64 } else { index };
    usize::try_from(index).ok().filter(|&index| index < count)
}

pub(super) fn sizes(numbers: &[i64]) -> Option<Vec<usize>> {
    numbers.iter().map(|&number| number.try_into().ok()).collect()
}

/// With `?`, gives up unless `condition` holds.
pub(super) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
