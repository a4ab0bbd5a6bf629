//! What is said of a training from nothing.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Score, Stop, Trained, TrainingSet};

impl TrainingSet {
    /// How the training of `trained` on this set went, in a few lines.
    pub fn summary(&self, Trained { task, outcome, .. }: &Trained, elapsed: Duration) -> String {
        let ending = match outcome.stop {
            Stop::Perfect => ", until it made no mistake",
            Stop::TimeLimit => ", until the time limit",
            Stop::Interrupted => ", until interrupted",
            _ => "",
        };
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        let epochs = outcome.epochs;
        let mut text = format!(
            "Trained for {epochs} epoch{} in {:.1} s{ending}",
            plural(epochs),
            elapsed.as_secs_f64()
        );
        let mut row = |name: &str, value: String| text += &format!("\n  {name:<10}  {value}");
        row("task", task.to_string());
        row("alphabet", self.alphabet.to_string());
        if !self.classes.is_empty() {
            row("classes", self.classes.join(", "));
        }
        let sets = [
            ("training", &self.training, outcome.training),
            ("validation", &self.validation, outcome.validation),
        ];
        for (name, examples, score) in sets {
            let words = examples.words().len();
            if words > 0 {
                row(name, format!("{score}, on {words} word{}", plural(words)));
            }
        }
        text
    }

    /// The same, as `autex train --json` prints it.
    pub fn to_json(&self, Trained { task, outcome, .. }: &Trained, elapsed: Duration) -> Value {
        let score = |score: Score| json!({"loss": score.loss, "accuracy": score.accuracy});
        json!({
            "task": task,
            "alphabet": self.alphabet.names(),
            "classes": self.classes,
            "epochs": outcome.epochs,
            "stop": outcome.stop.name(),
            "seconds": elapsed.as_secs_f64(),
            "training": score(outcome.training),
            "validation": (!self.validation.words().is_empty()).then(|| score(outcome.validation)),
        })
    }
}
