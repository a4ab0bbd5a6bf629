//! Memory that vectors are loaded from.

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

/// How many values fill a cache line, and the widest vector.
pub(super) const LINE: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

/// Values that start on a cache line.
#[derive(Clone, Default)]
pub(crate) struct Aligned(Vec<Line>);

impl Aligned {
    fn with_capacity(count: usize) -> Self {
        let mut lines = Vec::with_capacity(count.div_ceil(LINE) + 1);
        lines.push(Line::zeroed());
        Self(lines)
    }

    /// Room for `count` values, and for a vector that starts at the last. It never shrinks.
    pub(crate) fn room(&mut self, count: usize) -> &mut [f32] {
        let lines = count.div_ceil(LINE) + 1;
        if self.0.len() < lines {
            self.0.resize(lines, Line::zeroed());
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub(crate) fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

/// The memory of a packed matrix.
pub(super) enum Panels {
    Heap(Aligned),
    /// Linux hands out a huge page much faster than the 512 small ones that it replaces, which
    /// would take most of the time of packing. The size is fixed.
    HugePages(MmapMut),
}

impl Panels {
    /// Two huge pages, so that at least one lies wholly inside.
    const HUGE_FROM_BYTES: usize = 4 << 20;

    pub(super) fn with_capacity(count: usize) -> Self {
        let bytes = count * size_of::<f32>();
        if bytes >= Self::HUGE_FROM_BYTES
            && let Ok(pages) = MmapMut::map_anon(bytes.next_multiple_of(size_of::<Line>()))
        {
            // A system without huge pages declines, and its small ones serve.
            #[cfg(target_os = "linux")]
            let _ = pages.advise(memmap2::Advice::HugePage);
            return Self::HugePages(pages);
        }
        Self::Heap(Aligned::with_capacity(count))
    }

    /// Room for `count` values. Only the heap grows beyond its capacity.
    pub(super) fn room(&mut self, count: usize) -> &mut [f32] {
        match self {
            Self::Heap(values) => values.room(count),
            Self::HugePages(pages) => bytemuck::cast_slice_mut(pages),
        }
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[f32] {
        match self {
            Self::Heap(values) => values.values(),
            Self::HugePages(pages) => bytemuck::cast_slice(pages),
        }
    }
}
