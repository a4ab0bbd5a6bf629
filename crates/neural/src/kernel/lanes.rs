//! A vector with arithmetic operators and the activations of recurrent cells.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::{Add, Div, Mul, Sub};

use super::InstructionSet;
use crate::weights::Activation;

/// Weights and states below this count as zero, so that no product of two is denormal: many
/// processors take a hundred times longer over those.
pub(super) const NEGLIGIBLE: f32 = 1e-18;

#[derive(Clone, Copy)]
pub(super) struct Lanes<S: InstructionSet>(pub(super) S, pub(super) S::f32s);

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl<S: InstructionSet> $trait for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);

impl<S: InstructionSet> Lanes<S> {
    /// The vector that starts at `values[at]`.
    #[inline(always)]
    pub(super) fn load(simd: S, values: &[f32], at: usize) -> Self {
        let bytes = bytemuck::cast_slice(&values[at..at + S::F32_LANES]);
        Self(simd, bytemuck::pod_read_unaligned(bytes))
    }

    #[inline(always)]
    pub(super) fn store(self, values: &mut [f32], at: usize) {
        let lanes = bytemuck::cast_slice(std::slice::from_ref(&self.1));
        values[at..at + S::F32_LANES].copy_from_slice(lanes);
    }

    #[inline(always)]
    pub(super) fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0, self.0.multiply_add(self.1, factor.1, addend.1))
    }

    #[inline(always)]
    pub(super) fn sigmoid(self) -> Self {
        let one = self.constant(1.0);
        let (power, excess) = self.exponential(-LOG2_E);
        one / power.mul_add(excess, power + one)
    }

    /// (e²ˣ − 1) / (e²ˣ + 1), in a form that keeps its relative accuracy near zero.
    #[inline(always)]
    pub(super) fn tanh(self) -> Self {
        let (power, excess) = self.exponential(2.0 * LOG2_E);
        let less_one = power.mul_add(excess, power - self.constant(1.0));
        less_one / (less_one + self.constant(2.0))
    }

    /// Any activation that [suits a cell](Activation::suits_a_cell).
    #[inline(always)]
    pub(super) fn activated(self, activation: Activation) -> Self {
        let (simd, one) = (self.0, self.constant(1.0));
        match activation {
            Activation::Sigmoid => self.sigmoid(),
            Activation::Tanh => self.tanh(),
            Activation::Relu => self.relu(),
            Activation::HardSigmoid(slope) => {
                let line = self.mul_add(self.constant(slope), self.constant(0.5));
                Self(simd, simd.min_f32s(one.1, simd.max_f32s(self.constant(0.0).1, line.1)))
            }
            Activation::Softsign => self / (one + Self(simd, simd.abs_f32s(self.1))),
            _ => self,
        }
    }

    #[inline(always)]
    pub(super) fn relu(self) -> Self {
        self.zero_where_negligible(self)
    }

    #[inline(always)]
    pub(super) fn flushed(self) -> Self {
        self.zero_where_negligible(Self(self.0, self.0.abs_f32s(self.1)))
    }

    #[inline(always)]
    pub(super) fn zero_where_negligible(self, size: Self) -> Self {
        let small = self.0.less_than_f32s(size.1, self.constant(NEGLIGIBLE).1);
        Self(self.0, self.0.select_f32s(small, self.constant(0.0).1, self.1))
    }

    /// 2^(scale · x) as `power · (1 + excess)`, where `power` is the nearest power of two.
    #[inline(always)]
    fn exponential(self, scale: f32) -> (Self, Self) {
        /// Beyond 2^±LIMIT both activations have saturated.
        const LIMIT: f32 = 50.0;
        /// Adding 1.5 · 2²³ rounds to a whole number, which lands in the lowest bits, and 127 is
        /// the bias of an exponent.
        const ROUNDER: f32 = 12_582_912.0 + 127.0;
        /// (2ᶠ − 1) / f for |f| ≤ ½, highest power first; 2ᶠ is off by under 2 · 10⁻⁷.
        const SERIES: [f32; 5] = [1.3300546e-03, 9.670145e-03, 5.5505606e-02, 2.4022275e-01, LN_2];

        let simd = self.0;
        let bound = LIMIT / scale.abs();
        let above = simd.max_f32s(self.constant(-bound).1, self.1);
        let clamped = Self(simd, simd.min_f32s(self.constant(bound).1, above));
        let rounded = clamped.mul_add(self.constant(scale), self.constant(ROUNDER));
        let fraction = clamped.mul_add(self.constant(scale), self.constant(ROUNDER) - rounded);
        let mut series = self.constant(SERIES[0]);
        for &coefficient in &SERIES[1..] {
            series = series.mul_add(fraction, self.constant(coefficient));
        }
        let exponent = simd.transmute_u32s_f32s(rounded.1);
        let power = simd.wrapping_dyn_shl_u32s(exponent, simd.splat_u32s(23));
        (Self(simd, simd.transmute_f32s_u32s(power)), series * fraction)
    }

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self(self.0, self.0.splat_f32s(value))
    }
}
