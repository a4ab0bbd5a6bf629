//! Sums over several units at once. No lane meets another and no product is fused with its sum, so
//! every instruction set gives the same result.

use pulp::{Arch, Simd, WithSimd};

pub(super) const LANES: usize = 8;

pub(super) type Lanes = [f64; LANES];

/// Adds `a` · `b` to `sum`.
#[inline(always)]
pub(super) fn add_product<S: Simd>(simd: S, sum: &mut Lanes, a: &Lanes, b: &Lanes) {
    const { assert!(LANES.is_multiple_of(S::F64_LANES)) };
    let (sum, a, b) = (S::as_mut_simd_f64s(sum).0, S::as_simd_f64s(a).0, S::as_simd_f64s(b).0);
    for at in 0..sum.len() {
        sum[at] = simd.add_f64s(sum[at], simd.mul_f64s(a[at], b[at]));
    }
}

#[inline(always)]
pub(super) fn magnitudes<S: Simd>(simd: S, mut values: Lanes) -> Lanes {
    for vector in S::as_mut_simd_f64s(&mut values).0 {
        *vector = simd.abs_f64s(*vector);
    }
    values
}

/// Adds `factors` times each of `terms` to the same one of `sums`.
pub(super) fn add_scaled(sums: &mut [Lanes], factors: &Lanes, terms: &[Lanes]) {
    struct Scaled<'a>(&'a mut [Lanes], Lanes, &'a [Lanes]);

    impl WithSimd for Scaled<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(sums, factors, terms) = self;
            for (sum, term) in sums.iter_mut().zip(terms) {
                add_product(simd, sum, &factors, term);
            }
        }
    }
    Arch::new().dispatch(Scaled(sums, *factors, terms));
}

pub(super) fn sum_of_magnitudes(terms: &[Lanes]) -> Lanes {
    let add = |sum: Lanes, term: &Lanes| std::array::from_fn(|lane| sum[lane] + term[lane].abs());
    terms.iter().fold([0.0; LANES], add)
}
