//! The three light services: what each sees, and what it is rewarded for.

use autex_pbre::{Column, Dataset, Decisions, Error};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Serialize;

use super::{Inhabitant, Setting, Situation};

/// A step is five minutes.
pub const STEPS_PER_DAY: usize = 288;
const STEPS_PER_HOUR: usize = STEPS_PER_DAY / 24;
const NOISE_LUX: f64 = 5.0;

/// One of the paper's DQN_v1, DQN_v2 and DQN_v3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Service {
    /// Sees only the inhabitant.
    V1,
    /// Also sees the outdoor light.
    V2,
    /// As `V2` under a brighter sun, and is punished for wasting electricity.
    V3,
}

impl Service {
    /// The three services.
    pub const ALL: [Self; 3] = [Self::V1, Self::V2, Self::V3];

    /// The outdoor light at noon without its noise, in lux.
    pub fn noon_light(self) -> f64 {
        if self == Self::V3 { 1000.0 } else { 600.0 }
    }

    /// Step after step from midnight, without end. The inhabitant is drawn anew each hour.
    pub fn situations(self, seed: u64) -> impl Iterator<Item = Situation> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut inhabitant = Inhabitant::Absent;
        (0..STEPS_PER_DAY).cycle().map(move |step| {
            if step % STEPS_PER_HOUR == 0 {
                inhabitant = Inhabitant::ALL[random.random_range(0..Inhabitant::ALL.len())];
            }
            let hour = step as f64 / STEPS_PER_HOUR as f64;
            let sun = self.noon_light() * (-(hour - 12.0).powi(2) / 18.0).exp();
            Situation { inhabitant, outdoor: sun + random.random_range(0.0..NOISE_LUX) }
        })
    }

    /// The reward for choosing `setting` in `situation`.
    pub fn reward(self, situation: Situation, setting: Setting) -> f32 {
        let wants_light = situation.inhabitant.wanted_light().is_some();
        let is_wasteful = setting.lamp > 0 && situation.daylight_suffices();
        match self {
            _ if !situation.is_satisfied_by(setting) => -4.0,
            Self::V3 if is_wasteful => -8.0,
            Self::V3 if wants_light && setting.lamp == 0 => 8.0,
            Self::V1 | Self::V2 if is_wasteful => 2.0,
            _ => 4.0,
        }
    }

    /// The setting with the highest reward, and of equal ones that with the dimmest lamp. It looks
    /// at the outdoor light, which a controller for `V1` cannot.
    pub fn best_setting(self, situation: Situation) -> Setting {
        let reward = |setting| self.reward(situation, setting);
        let better = |best, next| if reward(next) > reward(best) { next } else { best };
        Setting::all().reduce(better).expect("there are 15 settings")
    }

    /// A network's input: the inhabitant one-hot and, except in `V1`, the outdoor light as a share
    /// of [`noon_light`](Self::noon_light).
    pub fn inputs(self, situation: Situation) -> Vec<f32> {
        let one_hot = Inhabitant::ALL.map(|state| f32::from(state == situation.inhabitant));
        let outdoor = (self != Self::V1).then(|| (situation.outdoor / self.noon_light()) as f32);
        one_hot.into_iter().chain(outdoor).collect()
    }

    /// A controller's log, for rule extraction: `inhabitant` and, except in `V1`, `outdoor` in lux,
    /// with the targets `lamp` and `curtain`.
    pub fn dataset(self, situations: &[Situation], settings: &[Setting]) -> Result<Dataset, Error> {
        let inhabitant = situations.iter().map(|situation| situation.inhabitant.name());
        let mut columns = vec![Column::text("inhabitant", inhabitant)];
        if self != Self::V1 {
            columns.push(Column::numbers("outdoor", situations.iter().map(|now| now.outdoor)));
        }
        let levels: Vec<_> = settings.iter().map(|setting| setting.lamp.to_string()).collect();
        let decisions = Decisions::new(&[
            Column::text("lamp", levels.iter().map(String::as_str)),
            Column::text("curtain", settings.iter().map(|setting| setting.curtain.name())),
        ])?;
        Ok(Dataset::new(columns, decisions)?.chronological())
    }
}
