//! Networks over rows of numbers, which libtorch trains.

use autex_checkpoints::{Checkpoint, Conventions};
use autex_neural::train::{DqnOptions, Environment, Schedule, Stop, dqn, mlp};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[test]
fn an_mlp_reads_rows_in_their_own_units() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let (mut rows, mut classes) = (Vec::new(), Vec::new());
    for (left, high) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().cycle().take(200) {
        let mut near = |place: u32| place as f32 + random.random_range(-0.2..0.2);
        rows.extend([1e4 + 500.0 * near(left), 1e-3 * near(high), 7.0]);
        classes.push(left ^ high);
    }
    let (trained, outcome) = mlp(&rows, &classes, &[16], &Schedule::default(), |_| {}).unwrap();
    assert_eq!(outcome.stop, Stop::Perfect);
    let outputs = trained.network().unwrap().run(&rows);
    assert!(outputs.chunks(2).map(|row| u32::from(row[1] > row[0])).eq(classes));
}

/// Pays for switching a lamp on in the dark, and for the fan setting that a dial shows.
struct Room {
    random: Pcg64Mcg,
    lux: f32,
    dial: usize,
}

impl Environment for Room {
    fn actuators(&self) -> Vec<usize> {
        vec![2, 3]
    }

    fn observe(&self) -> Vec<f32> {
        vec![self.lux, self.dial as f32]
    }

    fn act(&mut self, settings: &[usize]) -> f32 {
        let is_right = settings == [usize::from(self.lux < 500.0), self.dial];
        (self.lux, self.dial) =
            (self.random.random_range(0.0..1000.0), self.random.random_range(0..3));
        if is_right { 4.0 } else { -4.0 }
    }
}

#[test]
fn a_dqn_sets_each_actuator_and_its_file_reads_back() {
    for (lstm, hidden) in [(vec![], vec![15]), (vec![12, 10], vec![])] {
        let mut options = DqnOptions::default();
        (options.lstm, options.hidden) = (lstm, hidden);
        (options.steps, options.batch, options.learning_rate) = (1000, 64, 0.01);
        let mut room = Room { random: Pcg64Mcg::seed_from_u64(0), lux: 0.0, dial: 0 };
        let trained = dqn(&mut room, &options, |_| {}).unwrap();
        let checkpoint = Checkpoint::parse(&trained.to_safetensors()).unwrap();
        let mut saved = checkpoint.rows(&mut Conventions::default()).unwrap();
        for (lux, dial) in
            [200.0, 800.0].into_iter().flat_map(|lux| [0, 1, 2].map(|dial| (lux, dial)))
        {
            let q = trained.network().unwrap().run(&[lux, dial as f32]);
            assert_eq!(saved.run(&[lux, dial as f32]).unwrap(), q);
            assert_eq!(q[1] > q[0], lux < 500.0, "{q:?}");
            assert!(q[2..].iter().all(|&other| other <= q[2 + dial]), "{q:?}");
        }
    }
}
