//! Numbers for the names of symbols and labels.

use rustc_hash::FxHashMap;

/// Gives each new name the next number.
#[derive(Default)]
pub(super) struct Names {
    names: Vec<String>,
    numbers: FxHashMap<String, u32>,
}

impl Names {
    #[inline]
    pub(super) fn number(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.names.len() as u32;
        self.numbers.insert(name.into(), number);
        self.names.push(name.into());
        number
    }

    pub(super) fn name(&self, number: u32) -> &str {
        &self.names[number as usize]
    }

    /// The names in ascending order, by value if all are integers. Their `uses` get the new numbers.
    pub(super) fn sort<'u>(mut self, uses: impl IntoIterator<Item = &'u mut u32>) -> Vec<String> {
        self.names.sort_unstable();
        if self.names.iter().all(|name| name.parse::<i64>().is_ok()) {
            self.names.sort_by_cached_key(|name| name.parse::<i64>().ok());
        }
        let mut ranks = vec![0; self.names.len()];
        for (name, rank) in self.names.iter().zip(0..) {
            ranks[self.numbers[name] as usize] = rank;
        }
        uses.into_iter().for_each(|number| *number = ranks[*number as usize]);
        self.names
    }
}
