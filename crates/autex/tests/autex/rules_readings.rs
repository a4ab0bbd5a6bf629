//! How `autex rules --model` settles a reading. The networks are random, and are run here by plain
//! loops.

use autex_neural::TensorFile;
use autex_neural::weights::{Linear, Matrix};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::command::{Folder, Outcome};

const HIDDEN: usize = 8;

/// Two linear layers over two inputs, as rows of weights that end with the bias.
struct Perceptron([Vec<Vec<f32>>; 2]);

impl Perceptron {
    fn random(outputs: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut layer = |rows: usize, inputs: usize| {
            let mut row = || {
                let mut row: Vec<f32> =
                    (0..=inputs).map(|_| random.random_range(-2.0..2.0)).collect();
                row[inputs] /= 8.0;
                row
            };
            (0..rows).map(|_| row()).collect()
        };
        Self([layer(HIDDEN, 2), layer(outputs, HIDDEN)])
    }

    fn run(&self, inputs: [f32; 2], activation: fn(f32) -> f32) -> Vec<f32> {
        let apply = |layer: &[Vec<f32>], inputs: &[f32]| -> Vec<f32> {
            let sum = |row: &Vec<f32>| {
                row.iter().zip(inputs.iter().chain([&1.0])).map(|(w, x)| w * x).sum()
            };
            layer.iter().map(sum).collect()
        };
        let hidden: Vec<_> = apply(&self.0[0], &inputs).into_iter().map(activation).collect();
        apply(&self.0[1], &hidden)
    }

    fn class(&self, inputs: [f32; 2], activation: fn(f32) -> f32) -> String {
        let outputs = self.run(inputs, activation);
        let best = (0..outputs.len()).max_by(|&a, &b| outputs[a].total_cmp(&outputs[b]));
        ["ant", "bee", "cat"][best.unwrap()].to_owned()
    }

    fn save(&self, folder: &Folder, metadata: &[(&str, &str)]) {
        let mut file = TensorFile::new(metadata.iter().map(|&(key, value)| (key, value.into())));
        for (name, layer) in ["0", "2"].into_iter().zip(&self.0) {
            let inputs = layer[0].len() - 1;
            let weights = layer.iter().flat_map(|row| &row[..inputs]).copied().collect();
            let bias = Some(layer.iter().map(|row| row[inputs]).collect());
            let weight = Matrix::new(layer.len(), inputs, weights).unwrap();
            file.linear(name, "", &Linear { weight, bias });
        }
        folder.write("net.safetensors", file.into_bytes());
    }
}

/// Writes a table of the first `rows` points of a fixed scatter from -1 to 1, with their `y`.
fn log(folder: &Folder, rows: usize, y: impl Fn(usize, [f32; 2]) -> String) {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut line = |row| {
        let point = [(); 2].map(|()| random.random_range(-1000..=1000) as f32 / 1000.0);
        format!("{},{},{}\n", point[0], point[1], y(row, point))
    };
    folder.write("log.csv", format!("a,b,y\n{}", (0..rows).map(&mut line).collect::<String>()));
}

fn rules(folder: &Folder, flags: &str) -> Outcome {
    let line =
        format!("rules log.csv --model net.safetensors --max-rules 3 --time 600 --json {flags}");
    folder.autex(&Vec::from_iter(line.split_whitespace()))
}

fn basis(folder: &Folder, flags: &str) -> String {
    let output = rules(folder, flags).0;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    summary["basis"].as_str().unwrap().to_owned()
}

fn refusal(folder: &Folder, flags: &str) -> String {
    let output = rules(folder, flags).0;
    assert_eq!(output.status.code(), Some(2), "{}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8(output.stderr).unwrap()
}

fn relu(x: f32) -> f32 {
    x.max(0.0)
}

#[test]
fn weights_alone_are_refused_with_their_questions() {
    let folder = Folder::new();
    let network = Perceptron::random(3, 0);
    network.save(&folder, &[]);
    log(&folder, 300, |_, point| network.class(point, relu));
    // Not even labels that one reading gives in every row are evidence.
    for flags in ["--ignore y", "--truth y"] {
        let message = refusal(&folder, flags);
        for part in
            ["linear(relu(linear(x)))", "head-activation=relu", "--scale none", "--assume usual"]
        {
            assert!(message.contains(part), "{message}");
        }
    }
    let stated = basis(&folder, "--ignore y --activation tanh --scale none");
    assert_eq!(stated, "your word, which nothing has checked: head-activation=tanh, scale=none");
    assert!(
        refusal(&folder, "--ignore y --assume usual --activation relu6").contains("fits nowhere")
    );

    network.save(&folder, &[("task", "classifier")]);
    assert_eq!(basis(&folder, "--ignore y"), "the file: head-activation=relu, scale=none");
}

#[test]
fn its_own_decisions_settle_the_reading() {
    let folder = Folder::new();
    let network = Perceptron::random(3, 0);
    network.save(&folder, &[]);
    log(&folder, 600, |_, point| network.class(point, f32::tanh));
    let found = "the network's own decisions in 600 rows: head-activation=tanh, scale=none";
    assert_eq!(basis(&folder, "--target y"), found);

    // True labels differ from the network's in some rows.
    log(
        &folder,
        600,
        |row, point| if row == 7 { "dog".into() } else { network.class(point, f32::tanh) },
    );
    let message = refusal(&folder, "--target y");
    assert!(
        message.contains("The nearest agrees to 99.8%, with head-activation=tanh"),
        "{message}"
    );
    assert!(!message.contains("--assume usual"), "{message}");
    assert!(basis(&folder, "--target y --activation tanh --scale none").contains("99.8%"));
}

#[test]
fn decisions_that_several_readings_give_settle_nothing() {
    let folder = Folder::new();
    let network = Perceptron::random(3, 0);
    network.save(&folder, &[]);
    log(&folder, 8, |_, point| network.class(point, relu));
    let message = refusal(&folder, "--target y");
    assert!(
        message.contains("several readings") && message.contains("--assume usual"),
        "{message}"
    );
    assert!(
        basis(&folder, "--target y --assume usual").starts_with("your word, and agrees to 100%")
    );
}

#[test]
fn a_single_output_needs_its_meaning() {
    let folder = Folder::new();
    let network = Perceptron::random(1, 0);
    network.save(&folder, &[]);
    log(&folder, 600, |_, point| (network.run(point, f32::tanh)[0] > 0.5).to_string());
    let known = "--activation tanh --scale none";
    assert!(refusal(&folder, &format!("--ignore y {known}")).contains("--assume score=logit"));
    assert!(basis(&folder, &format!("--target y {known}")).ends_with("threshold=0.5"));

    log(&folder, 200, |_, point| format!("{:.3}", network.run(point, relu)[0].tanh()));
    let found = basis(&folder, "--target y --quantity y");
    assert!(found.ends_with("head-activation=relu, output=tanh, scale=none"), "{found}");
}
