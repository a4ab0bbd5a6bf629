//! A vector with arithmetic operators and activations.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E};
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

    /// As [`load`](Self::load), or all of `values` if they do not fill a vector.
    #[inline(always)]
    pub(super) fn load_at_most(simd: S, values: &[f32], at: usize) -> Self {
        if values.len() < S::F32_LANES {
            return Self(simd, simd.partial_load_f32s(values));
        }
        Self::load(simd, values, at)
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

    /// x · Φ(x), by formula 7.1.26 of Abramowitz and Stegun, whose erf is off by under 1.5 · 10⁻⁷.
    #[inline(always)]
    pub(super) fn gelu(self) -> Self {
        const SERIES: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_7, -0.284_496_74, 0.254_829_6];
        let one = self.constant(1.0);
        let size = Self(self.0, self.0.abs_f32s(self.1));
        let variable = one / size.mul_add(self.constant(0.327_591_1 * FRAC_1_SQRT_2), one);
        let mut series = self.constant(0.5 * SERIES[0]);
        for &coefficient in &SERIES[1..] {
            series = series.mul_add(variable, self.constant(0.5 * coefficient));
        }
        let tail = series * variable * (self * self * self.constant(-0.5)).exp_of_negative();
        self.relu() - size * tail
    }

    /// GELU as approximated by a hyperbolic tangent, which is a sigmoid of twice the argument.
    #[inline(always)]
    pub(super) fn gelu_tanh(self) -> Self {
        let scale = 2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
        let factor = (self * self).mul_add(self.constant(0.044715 * scale), self.constant(scale));
        self * (self * factor).sigmoid()
    }

    /// eˣ for x up to 0. It is exactly 0 where it would vanish beside 1 many times over.
    #[inline(always)]
    pub(super) fn exp_of_negative(self) -> Self {
        let (power, excess) = self.exponential(LOG2_E);
        let vanishes = self.0.less_than_f32s(self.1, self.constant(-34.0).1);
        let value = power.mul_add(excess, power);
        Self(self.0, self.0.select_f32s(vanishes, self.constant(0.0).1, value.1))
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
