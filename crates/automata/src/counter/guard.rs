//! The signs of counters, and conditions on them.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::MAX_COUNTERS;

const POWERS: [u8; MAX_COUNTERS + 1] = [1, 3, 9, 27];
/// Each sign, in the order of its digit.
const SIGNS: [i64; 3] = [0, 1, -1];
/// The comparison with 0 for each set of digits, and its spelling in ASCII.
const RELATIONS: [(u8, &str, &str); 6] = [
    (0b001, "=", "=="),
    (0b010, ">", ">"),
    (0b100, "<", "<"),
    (0b011, "≥", ">="),
    (0b101, "≤", "<="),
    (0b110, "≠", "!="),
];
const ANY_SIGN: u8 = 0b111;

/// The sign of each counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signs(u8);

impl Signs {
    /// Every counter is 0.
    pub const ZERO: Self = Self(0);

    /// The signs of `counts`.
    #[inline]
    pub fn new(counts: &[i64; MAX_COUNTERS]) -> Self {
        let digit = |count: i64| u8::from(count != 0) + u8::from(count < 0);
        Self(digit(counts[0]) + 3 * digit(counts[1]) + 9 * digit(counts[2]))
    }

    /// How many combinations of signs so many counters have.
    #[inline]
    pub fn count(counters: usize) -> usize {
        POWERS[counters].into()
    }

    /// Those combinations, in order.
    pub fn all(counters: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..POWERS[counters]).map(Self)
    }

    /// Its position in that order, for indexing tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The sign of one counter: −1, 0 or 1.
    pub fn of(self, counter: usize) -> i64 {
        SIGNS[usize::from(self.digit(counter))]
    }

    /// The signs that counters with these signs can have after `add`.
    pub(super) fn after(self, add: [i8; MAX_COUNTERS]) -> Guard {
        Guard(std::array::from_fn(|counter| {
            let (sign, add) = (self.of(counter), i64::from(add[counter]));
            let least = sign + add;
            let can_be = |it: i64| it == least.signum() || (sign != 0 && it * sign > least * sign);
            (0..3).filter(|&digit| can_be(SIGNS[digit])).map(|digit| 1 << digit).sum()
        }))
    }

    fn digit(self, counter: usize) -> u8 {
        self.0 / POWERS[counter] % 3
    }
}

/// A condition on each counter's sign, such as `c1 > 0 and c2 = 0`. Without any, it is `any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard([u8; MAX_COUNTERS]);

impl Guard {
    /// The guard that always holds.
    pub const ANY: Self = Self([ANY_SIGN; _]);

    /// Whether it holds for `signs`.
    pub fn holds(self, signs: Signs) -> bool {
        (0..MAX_COUNTERS).all(|counter| self.0[counter] >> signs.digit(counter) & 1 == 1)
    }

    /// How many counters an automaton needs for it to make sense.
    pub(super) fn counters(self) -> usize {
        self.0.iter().rposition(|&digits| digits != ANY_SIGN).map_or(0, |last| last + 1)
    }
}

impl Display for Guard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let test = |(digits, number): (&u8, usize)| {
            let (_, relation, _) = RELATIONS.iter().find(|relation| relation.0 == *digits)?;
            Some(format!("c{number} {relation} 0"))
        };
        let tests: Vec<String> = self.0.iter().zip(1..).filter_map(test).collect();
        out.write_str(&if tests.is_empty() { "any".into() } else { tests.join(" and ") })
    }
}

impl FromStr for Guard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut guard = Self::ANY;
        for test in text.split("and").filter(|_| text.trim() != "any") {
            let parsed = split_counter(test).and_then(|(counter, rest)| {
                let written = rest.strip_suffix('0')?;
                let relation = RELATIONS.iter().find(|it| written == it.1 || written == it.2)?;
                Some((counter, relation.0)).filter(|_| guard.0[counter] == ANY_SIGN)
            });
            let (counter, digits) = parsed.ok_or_else(|| {
                format!(
                    "the guard {text:?} is not understood; write \"any\", or compare each of c1 to \
                     c{MAX_COUNTERS} with 0 at most once, as in \"c1 > 0 and c2 = 0\""
                )
            })?;
            guard.0[counter] = digits;
        }
        Ok(guard)
    }
}

/// The counter with which `text` begins, and the rest without its spaces.
pub(super) fn split_counter(text: &str) -> Option<(usize, String)> {
    let mut characters = text.trim().strip_prefix('c')?.chars();
    let counter = (characters.next()?.to_digit(10)? as usize).checked_sub(1)?;
    (counter < MAX_COUNTERS).then(|| (counter, characters.filter(|c| *c != ' ').collect()))
}

/// Writes a function of the signs as a few guards with their values.
pub(super) struct Cover {
    /// Every guard with the set of signs for which it holds. Fewer and narrower tests come first.
    guards: Vec<(Guard, u32)>,
}

impl Cover {
    pub(super) fn new(counters: usize) -> Self {
        let mut guards = vec![Guard::ANY];
        for counter in 0..counters {
            for mut guard in guards.clone() {
                guards.extend(RELATIONS.map(|(digits, ..)| {
                    guard.0[counter] = digits;
                    guard
                }));
            }
        }
        let set = |guard: Guard| {
            Signs::all(counters).filter(|&it| guard.holds(it)).map(|it| 1 << it.0).sum::<u32>()
        };
        let mut guards: Vec<_> = guards.into_iter().map(|guard| (guard, set(guard))).collect();
        let tests = |guard: &Guard| guard.0.iter().filter(|&&digits| digits != ANY_SIGN).count();
        guards.sort_by_key(|(guard, set)| (tests(guard), set.count_ones()));
        Self { guards }
    }

    /// Guards that give each combination of signs its entry in `values`. They overlap only where
    /// that is `None`.
    pub(super) fn of<T: Copy + PartialEq>(&self, values: &[Option<T>]) -> Vec<(Guard, T)> {
        let set = |keep: &dyn Fn(T) -> bool| -> u32 {
            (0..).zip(values).filter(|(_, it)| it.is_some_and(keep)).map(|(at, _)| 1 << at).sum()
        };
        let cared_for = set(&|_| true);
        let (mut left, mut cover) = (cared_for, Vec::new());
        while let Some(&Some(value)) = values.get(left.trailing_zeros() as usize) {
            let wanted = left & set(&|other| other == value);
            let fitting = self.guards.iter().filter(|(_, set)| set & cared_for & !wanted == 0);
            let widest = fitting.min_by_key(|(_, set)| (wanted & !set).count_ones());
            let Some(&(guard, covered)) = widest else { break };
            cover.push((guard, value));
            left &= !covered;
        }
        cover
    }
}
