//! Vector arithmetic, written once and compiled for each instruction set.
//!
//! No sum runs across the lanes of a vector, and every sum is taken in one fixed order.
//! So a row's result is the same, bit for bit, whatever rows are computed beside it.

mod adam;
mod attention;
mod columns;
mod gates;
mod gradients;
mod lanes;
mod memory;
mod product;

use std::fmt;
use std::str::FromStr;

use pulp::Simd;

pub(crate) use adam::{AdamStep, Parameter};
pub(crate) use attention::{Attended, Attention};
pub(crate) use columns::{ColumnMap, Columns, Operation, TILE};
pub(crate) use gates::{Gates, Update};
pub(crate) use gradients::{Backward, Forward, Layout};
pub(crate) use memory::Aligned;
pub(crate) use product::{Packed, Rows};

/// A name that is no [`Kernel`] of this machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this machine has no vector kernel {name:?}; set AUTEX_KERNEL to one of: {available}")]
pub struct KernelError {
    name: String,
    available: String,
}

/// An instruction set that this machine has: `avx512`, `avx2`, `neon` or `portable`. The default
/// is the fastest.
///
/// ```
/// use autex_neural::Kernel;
///
/// assert_eq!("portable".parse::<Kernel>()?.to_string(), "portable");
/// assert!("abacus".parse::<Kernel>().is_err());
/// # Ok::<(), autex_neural::KernelError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Kernel(Path);

#[derive(Clone, Copy, Debug)]
enum Path {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
}

impl Kernel {
    /// The kernels that this machine can run, fastest first.
    pub fn available() -> Vec<Self> {
        let paths = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Path::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Path::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Path::Neon),
            Some(Path::Portable),
        ];
        paths.into_iter().flatten().map(Self).collect()
    }

    /// The kernel that the variable `AUTEX_KERNEL` names, or else the fastest.
    pub fn from_env() -> Result<Self, KernelError> {
        match std::env::var_os("AUTEX_KERNEL") {
            Some(name) if !name.is_empty() => name.to_string_lossy().parse(),
            _ => Ok(Self::default()),
        }
    }

    fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(simd) => simd.enter(job),
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(simd) => simd.enter(job),
            #[cfg(target_arch = "aarch64")]
            Path::Neon(simd) => simd.enter(job),
            Path::Portable => pulp::Scalar128b.enter(job),
        }
    }

    /// `count`, rounded up to whole vectors.
    pub(crate) fn padded(self, count: usize) -> usize {
        count.next_multiple_of(self.lanes())
    }

    /// How many values a vector holds.
    pub(crate) fn lanes(self) -> usize {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(_) => pulp::x86::V4::F32_LANES,
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(_) => pulp::x86::V3::F32_LANES,
            #[cfg(target_arch = "aarch64")]
            Path::Neon(_) => pulp::aarch64::Neon::F32_LANES,
            Path::Portable => pulp::Scalar128b::F32_LANES,
        }
    }
}

impl Default for Kernel {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self.0 {
            #[cfg(target_arch = "x86_64")]
            Path::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Path::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Path::Neon(_) => "neon",
            Path::Portable => "portable",
        })
    }
}

impl FromStr for Kernel {
    type Err = KernelError;

    fn from_str(name: &str) -> Result<Self, KernelError> {
        let kernels = Self::available();
        let names: Vec<String> = kernels.iter().map(Self::to_string).collect();
        match names.iter().position(|known| known.eq_ignore_ascii_case(name.trim())) {
            Some(index) => Ok(kernels[index]),
            None => Err(KernelError { name: name.into(), available: names.join(", ") }),
        }
    }
}

/// Work that is generic over the instruction set. All that `run` does with vectors must be
/// `#[inline(always)]`, or it is compiled without the set's features.
trait Job {
    type Output;

    fn run<S: InstructionSet>(self, simd: S) -> Self::Output;
}

trait InstructionSet: Simd {
    #[inline(always)]
    fn multiply_add(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        self.mul_add_f32s(a, b, c)
    }

    /// Runs `job` in a function of its own, with this set's features enabled.
    #[inline(never)]
    fn enter<J: Job>(self, job: J) -> J::Output {
        self.vectorize(
            #[inline(always)]
            move || job.run(self),
        )
    }
}

#[cfg(target_arch = "x86_64")]
impl InstructionSet for pulp::x86::V4 {}
#[cfg(target_arch = "x86_64")]
impl InstructionSet for pulp::x86::V3 {}
#[cfg(target_arch = "aarch64")]
impl InstructionSet for pulp::aarch64::Neon {}
impl InstructionSet for pulp::Scalar128b {
    /// In two roundings, since without the instruction a single one is very slow.
    #[inline(always)]
    fn multiply_add(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        self.add_f32s(self.mul_f32s(a, b), c)
    }
}
