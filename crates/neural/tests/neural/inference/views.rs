//! Classifiers and regressors over raw models.

use autex_automata::{BlackBox, ModelError, Symbol, Words};
use autex_neural::{Classifier, RawModel, Regressor};

/// Gives the row of a word's length.
struct ByLength<const WIDTH: usize>(Vec<[f32; WIDTH]>);

impl<const WIDTH: usize> RawModel for ByLength<WIDTH> {
    fn symbols(&self) -> usize {
        1
    }

    fn width(&self) -> usize {
        WIDTH
    }

    fn run(&mut self, words: &Words) -> Result<Vec<f32>, ModelError> {
        Ok(words.iter().flat_map(|word| self.0[word.len()]).collect())
    }

    fn steps(&self) -> u64 {
        0
    }
}

fn lengths(count: usize) -> Words {
    (0..count).map(|length| vec![Symbol(0); length]).collect()
}

#[test]
fn outputs_become_classes_and_numbers() {
    let mut logit = ByLength(vec![[0.0], [0.25], [f32::NAN], [0.75]]);
    assert_eq!(Classifier::new(&mut logit).answer(&lengths(4)), Ok(vec![0, 1, 0, 1]));
    assert_eq!(Classifier::above(&mut logit, 0.5).answer(&lengths(4)), Ok(vec![0, 0, 0, 1]));
    assert_eq!(Regressor::new(&mut logit).answer(&lengths(2)), Ok(vec![0.0, 0.25]));
    assert!(Classifier::new(&mut logit).white_box().is_none());

    let mut three = ByLength(vec![[1.0, 1.0, 0.0], [0.0, 1.0, 2.0], [-2.0, -1.0, -3.0]]);
    assert_eq!(Classifier::new(&mut three).answer(&lengths(3)), Ok(vec![0, 2, 1]));
    assert_eq!(Classifier::new(&mut three).accepting(2).answer(&lengths(3)), Ok(vec![0, 1, 0]));
    assert!(Regressor::new(&mut three).answer(&lengths(1)).is_err());
}
