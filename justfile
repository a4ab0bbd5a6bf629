venv := env("AUTEX_VENV", "target/venv")

# List the recipes.
default:
    @just --list --unsorted

# What a change must pass.
check:
    .ci/run

# That, and the checks that are too slow for it.
check-all: check differential other-tools (peer "pretrained" "outputs") test-train test-report test-cluster test-install home-assistant time-limits fuzz

# Run the tests.
test:
    cargo test --workspace

# Run the Criterion benchmarks. It takes a pattern of names, and Criterion's flags.
[positional-arguments]
bench *arguments:
    cargo bench -- "$@"

# Fuzz each reader, or those named, for so many seconds. Needs `cargo install --locked cargo-fuzz`.
fuzz seconds="60" *targets:
    fuzz/run {{ seconds }} {{ targets }}

# Mutate the automata and the learners, which takes hours. Needs `cargo install --locked cargo-mutants`.
[positional-arguments]
mutants *arguments:
    cargo mutants --package autex-automata --package autex-learners --output target "$@"

# Time autex beside PyTorch, ONNX Runtime and AALpy, and print the ratios.
bench-peers: (peer "recurrent") (peer "extraction") (peer "traces") (peer "weighted" "speed")

# Measure how faithful the results are, with independent judges.
bench-fidelity: (peer "fidelity") (peer "ablation") (peer "counters" "fixtures") (peer "audit") (peer "weighted" "random") (peer "weighted" "parentheses")

# Run one script of benches/peers.
peer script *arguments: peers-venv
    cargo build --release --package autex --package autex-benches --bins
    {{ venv }}/bin/python -B benches/peers/{{ script }}.py {{ arguments }}

# Time each feature beside its obvious alternative, on a small and a large input.
bench-wide *groups: peers-venv
    AUTEX_PROFILE=release scripts/with-python python -B benches/peers/wide.py {{ groups }}

# Time a step of training beside PyTorch's.
bench-training: peers-venv
    cargo build --release --package autex-experiments
    {{ venv }}/bin/python benches/peers/training.py

# Build small models at random in PyTorch, ONNX and Keras, and check that none is misread.
differential seed="0": peers-venv
    test -x target/keras/bin/python || python3 -m venv target/keras
    target/keras/bin/python -m pip install --quiet --requirement benches/differential/requirements-keras.txt
    cargo build --release
    rm -rf target/differential
    {{ venv }}/bin/python benches/differential/torch_models.py target/differential --count 120 --seed {{ seed }}
    {{ venv }}/bin/python benches/differential/onnx_models.py target/differential --count 120 --seed {{ seed }}
    target/keras/bin/python benches/differential/keras_models.py target/differential --count 100 --seed {{ seed }}
    {{ venv }}/bin/python benches/differential/run.py target/differential
    target/keras/bin/python benches/differential/keras_exports.py

# Check exports in OpenFst's tools, which must be installed (Debian's libfst-tools), and in Storm.
other-tools: (peer "export" "tools")

# Check that --time is kept, for every kind, learner and oracle.
time-limits:
    cargo build --release
    python3 benches/time_limits.py

[private]
peers-venv:
    test -x {{ venv }}/bin/python || python3 -m venv {{ venv }}
    {{ venv }}/bin/python -m pip install --quiet --requirement benches/peers/requirements.txt

# Run `autex train` with libtorch built in. The first call installs it.
[positional-arguments]
train *arguments:
    scripts/with-libtorch cargo run --release --features train -- train "$@"

# Test training with short real runs, and libtorch's outputs and steps against our kernels'.
test-train:
    scripts/with-libtorch cargo test --package autex-neural --package autex --features autex/train --lib --test neural --test autex train

# Train on each Tomita language from nothing, and extract its true DFA.
train-tomita:
    cargo test --test autex tomita -- --ignored --nocapture

# Run the papers' tables, or those named, and write their report. The profile is smoke, quick or paper.
[positional-arguments]
reproduce profile="quick" *arguments:
    {{ if profile == "paper" { "just peers-venv" } else { "" } }}
    {{ if profile == "paper" { "scripts/with-libtorch cargo run --features train" } else { "cargo run" } }} --release --package autex-experiments -- run --profile "$@"

# Train the quick profile's MLPs and DQNs again.
train-fixtures:
    just reproduce paper uci lights --store target/experiments/fixtures --matching mlp-0 --matching dqn-0
    for name in iris-mlp wine-mlp breast-cancer-mlp light-v1-dqn light-v2-dqn light-v3-dqn; do cp target/experiments/networks/$name-0.safetensors fixtures/networks/$name.safetensors; done

# Set the rules beside a decision tree and RIPPER: on these tables of decisions, and on large ones.
[positional-arguments]
bench-rules *tables: peers-venv
    cargo build --release
    if [ $# -gt 0 ]; then {{ venv }}/bin/python benches/peers/rules.py fidelity "$@"; fi
    {{ venv }}/bin/python benches/peers/rules.py scale

# Set the rules for quantities beside a regression tree, on an MLP for each table's last column.
[positional-arguments]
bench-quantities +tables: peers-venv
    cargo build --release
    {{ venv }}/bin/python benches/peers/rules.py quantities "$@"

# Find models of 500 boxes again from 50,000 rows.
bench-boxes: peers-venv
    cargo build --release
    {{ venv }}/bin/python benches/peers/rules.py boxes

# Run exported automations in Home Assistant itself, whose current release needs Python 3.14.
home-assistant python="python3":
    test -x target/home-assistant/bin/python || {{ python }} -m venv target/home-assistant
    target/home-assistant/bin/python -m pip install --quiet 'homeassistant>=2024.10'
    cargo build --release
    target/home-assistant/bin/python benches/peers/home_assistant.py

# Lint and test the Python package.
test-python:
    .ci/python

# Drive each kind of HTML report in Chromium.
test-report:
    AUTEX_EXTRAS=playwright scripts/with-python pytest -m browser

# Take the screenshots in docs/images again.
screenshots:
    AUTEX_EXTRAS=playwright scripts/with-python python crates/python/tests/screenshots.py

# Start a local Ray until Ctrl-C, or for as long as a command runs.
[positional-arguments]
cluster *command:
    AUTEX_EXTRAS=ray AUTEX_PROFILE=release scripts/with-python scripts/with-ray "$@"

# Check that a local Ray gives the same results as none, also when workers are killed.
test-cluster:
    AUTEX_EXTRAS=ray scripts/with-python scripts/with-ray pytest -m cluster

# Extract from a Hugging Face transformer, which the first call downloads.
transformer:
    AUTEX_EXTRAS=transformers scripts/with-python python crates/python/examples/sentiment.py target/sentiment.html

# Install the last commit with cargo and with pip, outside the checkout, and use it.
test-install *ways:
    scripts/check-install {{ ways }}
