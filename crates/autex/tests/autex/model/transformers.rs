//! Hugging Face folders, against the outputs of `transformers`.

use std::fs;
use std::path::{Path, PathBuf};

use autex::model::{Model, ModelOptions};
use autex_automata::{Symbol, Words};
use autex_neural::Kernel;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::agree;
use crate::command::{Folder, Outcome, fixture, network, third_party};

fn folder(name: &str) -> String {
    fixture(&format!("transformers/{name}"))
}

/// The folders that are named after their class.
fn classes() -> Vec<PathBuf> {
    let entries = fs::read_dir(folder("")).expect("a folder").map(|entry| entry.expect("an entry"));
    let is_class = |name: &str| name.ends_with("Model") || name.contains("For");
    let classes = entries.filter(|entry| is_class(&entry.file_name().to_string_lossy()));
    Vec::from_iter(classes.map(|entry| entry.path()))
}

fn numbers(table: &str) -> Vec<f32> {
    table.lines().flat_map(|line| line.split('\t').skip(1).flat_map(str::parse)).collect()
}

#[track_caller]
fn assert_gives(outcome: Outcome, table: impl AsRef<Path>) {
    let ours = numbers(&outcome.text(0));
    let theirs = numbers(&fs::read_to_string(&table).expect("a table"));
    assert!(agree(&ours, &theirs, 1e-4), "{:?}: {ours:?}, not {theirs:?}", table.as_ref());
}

/// A copy of a fixture as the folder `model`, with `keys` added to its configuration.
fn changed(name: &str, keys: Value) -> Folder {
    let copy = Folder::new();
    fs::create_dir(copy.path("model")).expect("a folder");
    for entry in fs::read_dir(folder(name)).expect("a folder").flatten() {
        fs::copy(entry.path(), copy.path("model").join(entry.file_name())).expect("a file");
    }
    let mut config: Value = serde_json::from_str(&copy.read("model/config.json")).expect("JSON");
    keys.as_object().expect("keys").iter().for_each(|(key, value)| config[key] = value.clone());
    copy.write("model/config.json", config.to_string());
    copy
}

#[test]
fn each_family_and_head_gives_the_outputs_of_transformers_on_each_kernel() {
    assert_eq!(classes().len(), 19);
    for path in classes() {
        let table = path.join("outputs.tsv");
        for kernel in Kernel::available() {
            let scratch = Folder::new();
            let mut command = scratch.command(&["run"]);
            command.args([&path, &table]).env("AUTEX_KERNEL", kernel.to_string());
            assert_gives(Outcome(command.output().expect("autex runs")), &table);
        }
    }
}

#[test]
fn outputs_do_not_depend_on_the_batch_the_trie_the_threads_or_the_steps() {
    let bits = |values: Vec<f32>| Vec::from_iter(values.into_iter().map(f32::to_bits));
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    let word = |_| {
        let length = random.random_range(0..=40);
        Vec::from_iter((0..length).map(|_| Symbol(random.random_range(2..5))))
    };
    let words: Words = (0..300).map(word).collect();
    for name in
        ["GPT2LMHeadModel", "LlamaForCausalLM", "BertForSequenceClassification", "BertForMaskedLM"]
    {
        let open = |threads, memory| {
            let mut options = ModelOptions::default();
            options.threads = Some(threads);
            options.memory = Some(memory);
            Model::open(folder(name), &options).expect("a model")
        };
        let alone =
            |word: &[Symbol]| open(1, 1 << 20).outputs(&Words::from_iter([word])).expect("outputs");
        let expected = bits(words.iter().flat_map(alone).collect());
        // The least memory holds about a hundred positions, so the trie is emptied many times.
        for mut model in [open(1, 0), open(1, 1 << 30), open(3, 1 << 30)] {
            for _ in 0..2 {
                assert_eq!(bits(model.outputs(&words).expect("outputs")), expected, "{name}");
            }
        }

        let mut model = open(1, 1 << 30);
        let few: Words = words.iter().take(8).collect();
        let prefixes: Words =
            few.iter().flat_map(|word| (1..=word.len()).map(|end| &word[..end])).collect();
        let expected = bits(model.outputs(&prefixes).expect("outputs"));
        assert_eq!(bits(model.raw().run_prefixes(&few).expect("outputs")), expected, "{name}");
        let width = model.width();
        assert_eq!(model.has_states(), !name.starts_with("Bert"));
        if let Some(stepper) = model.raw().stepper() {
            let stepped = autex_neural::step_prefixes(stepper, &few, width).expect("outputs");
            assert_eq!(bits(stepped), expected, "{name}");
        }
    }
}

#[test]
fn each_distinct_prefix_costs_one_position() {
    let mut model =
        Model::open(folder("GPT2LMHeadModel"), &ModelOptions::default()).expect("a model");
    let parse = |word| model.alphabet().parse(word).expect("a word");
    let batches = [["2345", "2346", "23"].map(parse), ["23457", "2", "7"].map(parse)];
    for (words, steps) in batches.into_iter().zip([5, 7]) {
        model.outputs(&words.into_iter().collect()).expect("outputs");
        assert_eq!(model.steps(), steps);
    }
}

#[cfg(feature = "tokenizers")]
#[test]
fn symbols_and_a_prompt_go_through_the_tokenizer() {
    for (name, flags) in [
        ("byte-pairs", ["--symbols=one,two,town", "--prompt=count:"]),
        ("word-pieces", ["--symbols=Good,not,badly", "--prompt=so"]),
        ("word-piece-tagger", ["--symbols=Good,not,badly", "--prompt=so"]),
    ] {
        let table = folder(&format!("{name}/outputs.tsv"));
        assert_gives(
            Folder::new().autex(&["run", &folder(name), &table, flags[0], flags[1]]),
            &table,
        );
    }
    let inspect = |symbols| Folder::new().autex(&["inspect", &folder("word-pieces"), symbols]);
    assert!(inspect("--symbols=not,badly").text(0).contains(r###""badly" is ["bad", "##ly"]"###));
    inspect("--symbols=good,Good").assert_refused(r#"reads "Good" just as "good""#);
    inspect("--symbols=good,fine").assert_refused(r#"has no token for "fine""#);
}

#[test]
fn symbols_and_a_prompt_work_on_recurrent_networks() {
    let run = |name, flags: &[&str], words| {
        numbers(
            &Folder::new()
                .autex_reading(&[&["run", &network(name)], flags].concat(), words)
                .text(0),
        )
    };
    let spelled = run("tomita4-gru", &["--symbols=00,1", "--prompt=10"], "1 00\n00 1\n");
    assert_eq!(spelled, run("tomita4-gru", &[], "10100\n10001\n"));

    // The outputs are those of `b`, of `a` and of the end.
    let all = run("anbncn-lm-lstm", &[], "aab\n");
    assert_eq!(run("anbncn-lm-lstm", &["--symbols=b,a"], "aab\n"), [all[1], all[0], all[3]]);
    let args = ["extract", &network("tomita4-gru"), "--prompt=0", "--json"];
    assert_eq!(Folder::new().autex(&args).json(0)["states"], 4);
}

#[test]
fn a_cached_snapshot_and_the_weights_file_stand_for_their_folder() {
    let copy = changed("Qwen2ForSequenceClassification", json!({}));
    fs::create_dir_all(copy.path("cache/snapshots")).expect("a folder");
    fs::create_dir_all(copy.path("cache/refs")).expect("a folder");
    fs::rename(copy.path("model"), copy.path("cache/snapshots/abc123")).expect("a folder");
    copy.write("cache/refs/main", "abc123");
    let table = folder("Qwen2ForSequenceClassification/outputs.tsv");
    for path in
        ["cache", "cache/snapshots/abc123/model.safetensors", "cache/snapshots/abc123/config.json"]
    {
        assert_gives(copy.autex(&["run", path, &table]), &table);
    }
}

#[test]
fn a_configuration_is_read_only_if_every_key_is_known() {
    for (name, keys, cause) in [
        ("LlamaForCausalLM", json!({"model_type": "mamba"}), "model_type \"mamba\""),
        ("LlamaForCausalLM", json!({"rope_parameters": {"rope_type": "yarn"}}), "yarn"),
        ("LlamaForCausalLM", json!({"partial_rotary_factor": 0.5}), "partial_rotary_factor = 0.5"),
        ("LlamaForCausalLM", json!({"quantization_config": {"bits": 4}}), "quantization_config"),
        ("LlamaForCausalLM", json!({"auto_map": {"AutoModel": "mine.Model"}}), "auto_map"),
        ("LlamaForCausalLM", json!({"tie_word_embeddings": true}), "differs from the embedding"),
        ("LlamaForCausalLM", json!({"num_hidden_layers": 1}), "layers.1."),
        ("LlamaForCausalLM", json!({"num_hidden_layers": 1_000_000_000}), "layers.2."),
        ("LlamaForCausalLM", json!({"num_attention_heads": 0}), "heads"),
        ("BertForMaskedLM", json!({"position_embedding_type": "relative_key"}), "relative_key"),
        ("BertForMaskedLM", json!({"hidden_act": "quick_gelu"}), "quick_gelu"),
        ("GPT2LMHeadModel", json!({"architectures": ["GPT2Model"]}), "no head"),
        ("GPT2LMHeadModel", json!({"architectures": ["Mine"]}), "output=none (usual) | sigmoid"),
        ("GPT2LMHeadModel", json!({"alibi": true}), "--assume key-alibi=ignored|matters"),
    ] {
        changed(name, keys).autex(&["run", "model"]).assert_refused(cause);
    }
    let table = folder("GPT2LMHeadModel/outputs.tsv");
    let copy = changed("GPT2LMHeadModel", json!({"author": "me", "architectures": ["Mine"]}));
    assert_gives(copy.autex(&["run", "model", &table, "--check", &table]), &table);
}

#[test]
fn a_shard_outside_the_folder_or_a_folder_without_a_model_is_refused() {
    let copy = changed("Qwen2ForCausalLM", json!({}));
    let index = json!({"weight_map": {"model.norm.weight": "../other.safetensors"}});
    copy.write("model/model.safetensors.index.json", index.to_string());
    copy.autex(&["inspect", "model"]).assert_refused("in its own folder");
    copy.autex(&["inspect", "."]).assert_refused("no config.json");
}

#[test]
fn an_audit_finds_the_shortest_mistake_of_a_trained_tagger() {
    let path = fixture("networks/flipflop-gpt2");
    let file = |name: &str| format!("{path}/{name}");
    let args = [
        "audit",
        &path,
        "--vocabulary",
        &file("vocabulary.txt"),
        "--spec",
        &file("target.dot"),
        "--json",
    ];
    let found = Folder::new().autex(&args).json(1).to_string();
    assert!(found.contains("\"11111110\""), "{found}");
}

#[test]
fn the_papers_abstraction_learns_from_a_transformers_states() {
    let path = fixture("networks/protocol-gpt2");
    let vocabulary = format!("--vocabulary={path}/vocabulary.txt");
    let scratch = Folder::new();
    let method = ["--learner=lstar", "--oracle=abstraction", "--max-states=20", "--time=600"];
    let args = [
        "extract",
        &path,
        &vocabulary,
        "--threshold=0.02",
        "--hint=syn ack fin ack",
        "-o",
        "found.dot",
    ];
    scratch.autex(&[&args[..], &method].concat()).text(0);
    let verdicts = scratch.autex_reading(&["run", "found.dot"], "syn ack fin ack\nack syn\n");
    assert_eq!(numbers(&verdicts.text(0)), [1.0, 0.0]);
}

#[test]
fn other_peoples_gpt2s_give_their_outputs_and_their_languages() {
    let Some(root) = third_party("gpt2") else { return };
    for name in ["aaaa", "abcde", "dyck2", "dyck4", "tomita3", "tomita4"] {
        let path = root.join(name).display().to_string();
        let vocabulary = format!("--vocabulary={path}/vocabulary.txt");
        let table = fs::read_to_string(format!("{path}/logits.tsv")).expect("a table");
        let spaced = |line: &str| {
            Vec::from_iter(line.chars().take_while(|&c| c != '\t').map(String::from)).join(" ")
        };
        let words = Vec::from_iter(table.lines().map(spaced)).join("\n");
        let args = ["run", &path, &vocabulary, "--assume=usual"];
        assert_gives(Folder::new().autex_reading(&args, &words), format!("{path}/logits.tsv"));
    }
    let path = root.join("tomita4").display().to_string();
    let flags = [
        &format!("--vocabulary={path}/vocabulary.txt"),
        "--symbols=0,1",
        "--assume=output=sigmoid",
    ];
    let target = format!("{path}/target.regex");
    let scratch = Folder::new();
    scratch
        .autex(&[&["extract", &path, "-o", "found.dot", "--time=600"], &flags[..]].concat())
        .text(0);
    scratch.autex(&["compare", "found.dot", &target]).text(0);
    scratch
        .autex(&[&["audit", &path, "--spec", &target, "--time=600"], &flags[..]].concat())
        .text(1);
}
