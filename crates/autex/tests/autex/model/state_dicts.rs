//! Transformers and the tutorial's cell as state dicts, against the outputs of PyTorch.

use autex::model::{Model, ModelOptions};
use autex_checkpoints::Checkpoint;

use super::agree;
use crate::command::{Folder, Outcome, fixture};

/// Each file, and the answers that are not the usual ones.
const CASES: [(&str, &str); 21] = [
    ("nanogpt.pt", ""),
    ("nanogpt-tied.safetensors", "heads=2"),
    ("mingpt.pt", "heads=4 activation=gelu-tanh"),
    ("mingpt-2020.pt", "heads=4"),
    ("lecture.pt", "attention-scale=width"),
    ("lens.pt", "activation=relu"),
    ("lens-folded.pt", "activation=relu bare-norm=layer"),
    ("lens-attention-only.pt", "bare-norm=none"),
    ("lens-rotary.pt", "activation=relu norm=rms"),
    ("lens-rotary-halves.pt", ""),
    ("encoder.pt", "heads=2 embedding-scale=sqrt-width"),
    ("encoder-first.pt", "heads=3 pooling=first place-first=embedding"),
    ("encoder-causal.pt", "heads=4 positions=none causal=yes pooling=last"),
    (
        "encoder-unusual.pt",
        "heads=6 norm-place=before activation=gelu positions=sinusoidal \
         embedding-scale=sqrt-width pooling=max head-activation=tanh output=sigmoid",
    ),
    ("encoder-leaky.pt", "heads=2 head-activation=leaky-relu negative-slope=0.1"),
    ("encoder-pickled.pt", ""),
    ("names.pt", ""),
    ("names-h2o.pt", ""),
    ("names-tanh.pt", "activation=tanh joined=state-first"),
    ("names-sigmoid.pt", "activation=sigmoid"),
    ("names-relu.pt", "activation=relu"),
];

fn case(file: &str) -> String {
    fixture(&format!("cases/state-dicts/{file}"))
}

fn table(file: &str) -> String {
    case(&format!("{}.tsv", file.split('.').next().unwrap_or(file)))
}

fn autex(folder: &Folder, command: &str, file: &str, flags: &[&str]) -> Outcome {
    folder.autex(&[&[command, &case(file), "--alphabet=abc", "--task=classifier"], flags].concat())
}

#[track_caller]
fn assert_gives_its_table(outcome: Outcome, file: &str) {
    let outputs = |text: &str| -> Vec<f32> {
        text.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse)).collect()
    };
    let theirs = outputs(&std::fs::read_to_string(table(file)).expect("a table"));
    let ours = outputs(&outcome.text(0));
    assert!(!theirs.is_empty() && agree(&ours, &theirs, 2e-5), "{file}: {ours:?}, not {theirs:?}");
}

#[test]
fn the_true_answers_give_the_outputs_of_pytorch_and_are_saved() {
    for (file, answers) in CASES {
        let folder = Folder::new();
        let answers = answers.split_whitespace().chain(["usual"]);
        let flags = Vec::from_iter(answers.flat_map(|answer| ["--assume", answer]));
        let table = table(file);
        assert_gives_its_table(
            autex(&folder, "run", file, &[&[&*table], &flags[..]].concat()),
            file,
        );
        autex(&folder, "inspect", file, &[&flags[..], &["-o", "net.safetensors"]].concat()).text(0);
        assert_gives_its_table(folder.autex(&["run", "net.safetensors", &table]), file);
    }
}

#[test]
fn six_words_settle_each_file_for_other_words() {
    for (file, _) in CASES {
        let folder = Folder::new();
        let table = table(file);
        autex(&folder, "run", file, &[&table]).assert_refused("--check outputs.tsv");
        let text = std::fs::read_to_string(&table).expect("a table");
        folder.write("six.tsv", String::from_iter(text.split_inclusive('\n').take(6)));
        assert_gives_its_table(autex(&folder, "run", file, &[&table, "--check=six.tsv"]), file);
    }
}

#[test]
fn what_no_tensor_shows_has_no_usual_answer() {
    for (file, question) in [
        ("mingpt.pt", "--assume heads=1|2|3|4|6|12"),
        ("encoder-causal.pt", "--assume positions=none|sinusoidal|"),
        ("lens-folded.pt", "--assume bare-norm=none|layer|rms"),
    ] {
        autex(&Folder::new(), "run", file, &["--assume=usual"]).assert_refused(question);
    }
}

#[test]
fn the_outputs_of_another_network_are_refused_with_the_way_to_export() {
    let other = table("lens-attention-only");
    autex(&Folder::new(), "run", "lens-rotary-halves.pt", &["--check", &other])
        .assert_refused("torch.onnx.export(");
}

#[test]
fn a_stored_transformer_opens() {
    let path = fixture("formats/network-2-transformer.safetensors");
    let file = "encoder-first";
    assert_gives_its_table(Folder::new().autex(&["run", &path, &table(file)]), file);
}

#[test]
fn a_pickled_cell_of_the_tutorial_opens() {
    let path = fixture("cases/tutorial.pt");
    let args = ["run", &path, "--alphabet=abc"];
    Folder::new().autex(&args).assert_refused("joined=input-first (usual) | state-first");
    let text =
        Folder::new().autex_reading(&[&args[..], &["--assume=usual"]].concat(), "cab\n").text(0);
    assert_eq!(text.split('\t').count(), 3, "{text}");
}

/// Why a block of width 4 does not open, once it has these further tensors, which hold ones.
fn fault(further: &[(&str, &[usize])]) -> Option<String> {
    let own: [(&str, &[usize]); 7] = [
        ("wte.weight", &[3, 4]),
        ("wpe.weight", &[8, 4]),
        ("h.0.attn.c_attn.weight", &[12, 4]),
        ("h.0.attn.c_proj.weight", &[4, 4]),
        ("h.0.mlp.c_fc.weight", &[6, 4]),
        ("h.0.mlp.c_proj.weight", &[4, 6]),
        ("lm_head.weight", &[2, 4]),
    ];
    let tensors = own
        .iter()
        .chain(further)
        .map(|&(name, shape)| (name.to_owned(), shape.to_vec(), vec![1.0; shape.iter().product()]));
    let mut options = ModelOptions::default();
    for answer in ["usual", "heads=2", "bare-norm=none"] {
        options.assume(answer.parse().expect("an answer"));
    }
    let checkpoint = Checkpoint::from_tensors(tensors).expect("a state dict");
    Model::from_checkpoint(&checkpoint, &options).err().map(|error| error.to_string())
}

#[test]
fn every_tensor_must_find_a_place() {
    assert_eq!(fault(&[]), None);
    for (name, shape, cause) in [
        ("cls_token", &[1, 1, 4][..], "cls_token of shape [1, 1, 4] fits nowhere"),
        ("h.0.attn.gate", &[2], "h.0.attn.gate belongs to no layer"),
        ("h.0.mlp.c_gate.weight", &[6, 4], "stands in no block that autex knows"),
        ("h.0.attn.mask", &[8, 8], "a mask that is not the causal one"),
        ("h.0.attn.c_proj.bias", &[5], "does not fit"),
        ("h.0.attn.rotary_sin", &[8, 2], "turns its positions"),
        ("pos_bias", &[8, 4], "pos_bias"),
    ] {
        let found = fault(&[(name, shape)]).unwrap_or_default();
        assert!(found.contains(cause), "{name}: {found}");
    }
}
