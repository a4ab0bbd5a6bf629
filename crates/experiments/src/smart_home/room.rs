//! The room: who is in it, how it is lit, and what they want.

use std::ops::RangeInclusive;

/// The lux that each level of the lamp gives.
const LUX_PER_LEVEL: f64 = 100.0;

/// What the inhabitant is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Inhabitant {
    Absent,
    Working,
    Entertaining,
    Sleeping,
}

impl Inhabitant {
    /// In the order of a network's one-hot input.
    pub const ALL: [Self; 4] = [Self::Absent, Self::Working, Self::Entertaining, Self::Sleeping];

    /// The name in a table.
    pub fn name(self) -> &'static str {
        ["absent", "working", "entertaining", "sleeping"][self as usize]
    }

    /// The indoor lux that they want, or `None` for the lamp off and the curtain closed.
    pub fn wanted_light(self) -> Option<RangeInclusive<f64>> {
        match self {
            Self::Working => Some(250.0..=350.0),
            Self::Entertaining => Some(350.0..=450.0),
            Self::Absent | Self::Sleeping => None,
        }
    }
}

/// How far the curtain is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Curtain {
    Closed,
    Half,
    Open,
}

impl Curtain {
    /// In the order of a network's outputs.
    pub const ALL: [Self; 3] = [Self::Closed, Self::Half, Self::Open];

    /// The name in a table.
    pub fn name(self) -> &'static str {
        ["closed", "half", "open"][self as usize]
    }

    /// The share of the outdoor light that comes in.
    pub fn opening(self) -> f64 {
        [0.0, 0.5, 1.0][self as usize]
    }
}

/// A state for each actuator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The lamp's level, below [`LAMP_LEVELS`](Self::LAMP_LEVELS); 0 is off.
    pub lamp: u8,
    /// The curtain.
    pub curtain: Curtain,
}

impl Setting {
    /// How many levels the lamp has, with "off".
    pub const LAMP_LEVELS: usize = 5;
    /// How many Q-values a network gives: the lamp's, then the curtain's.
    pub const Q_VALUES: usize = Self::LAMP_LEVELS + Curtain::ALL.len();
    const DARK: Self = Self { lamp: 0, curtain: Curtain::Closed };

    /// Every setting, from the dimmest lamp and the most closed curtain.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::LAMP_LEVELS as u8)
            .flat_map(|lamp| Curtain::ALL.map(|curtain| Self { lamp, curtain }))
    }

    /// Each actuator's state of the highest Q-value, and of equal ones the first.
    pub fn greedy(q_values: &[f32; Self::Q_VALUES]) -> Self {
        let best =
            |q: &[f32]| (1..q.len()).fold(0, |best, at| if q[at] > q[best] { at } else { best });
        let (lamp, curtain) = q_values.split_at(Self::LAMP_LEVELS);
        Self { lamp: best(lamp) as u8, curtain: Curtain::ALL[best(curtain)] }
    }
}

/// What the sensors read in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Situation {
    /// What the inhabitant is doing.
    pub inhabitant: Inhabitant,
    /// The outdoor light, in lux.
    pub outdoor: f64,
}

impl Situation {
    /// The indoor light under `setting`, in lux.
    pub fn indoor(self, setting: Setting) -> f64 {
        LUX_PER_LEVEL * f64::from(setting.lamp) + setting.curtain.opening() * self.outdoor
    }

    /// Whether the inhabitant gets the light that they want.
    pub fn is_satisfied_by(self, setting: Setting) -> bool {
        match self.inhabitant.wanted_light() {
            Some(band) => band.contains(&self.indoor(setting)),
            None => setting == Setting::DARK,
        }
    }

    /// Whether some setting with the lamp off satisfies the inhabitant.
    pub fn daylight_suffices(self) -> bool {
        Curtain::ALL.into_iter().any(|curtain| self.is_satisfied_by(Setting { lamp: 0, curtain }))
    }
}
