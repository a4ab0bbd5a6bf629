venv := env("AUTEX_VENV", "target/venv")

# List the recipes.
default:
    @just --list --unsorted

# What a change must pass.
check:
    .ci/run

# That, and the checks that are too slow for it.
check-all: check test-train test-report test-cluster test-install time-limits fuzz

# Run the tests.
test:
    cargo test --workspace

# Run the criterion benchmarks whose names match a pattern.
bench pattern="":
    cargo bench --package autex-benches -- '{{ pattern }}'

# Fuzz each reader, or those named, for so many seconds. Needs `cargo install cargo-fuzz`.
fuzz seconds="60" *targets:
    fuzz/run {{ seconds }} {{ targets }}

# Time autex beside PyTorch, ONNX Runtime and AALpy, and print the ratios.
bench-peers: (peer "kernels") (peer "extraction") (peer "weighted" "speed")

# Measure how faithful the results are, with independent judges.
bench-fidelity: (peer "fidelity") (peer "audit") (peer "weighted" "random") (peer "weighted" "parentheses")

# Run one script of benches/peers. Some need `reference.py` and `aalpy_peer.py`, in AUTEX_PEERS.
peer script *arguments: peers-venv
    cargo build --release --package autex --package autex-benches --bins
    PYTHONPATH={{ quote(env("AUTEX_PEERS", "../shared/peers")) }} {{ venv }}/bin/python -B benches/peers/{{ script }}.py {{ arguments }}

# Check that --time is kept, for every kind, learner and oracle.
time-limits:
    cargo build --release
    python3 benches/time_limits.py

[private]
peers-venv:
    test -x {{ venv }}/bin/python || python3 -m venv {{ venv }}
    {{ venv }}/bin/python -m pip install --quiet --requirement benches/peers/requirements.txt

# Run `autex train` with these arguments. The first call installs libtorch.
[positional-arguments]
train *arguments:
    scripts/with-libtorch cargo run --release --features train -- train "$@"

# Test training with short real runs, and libtorch's outputs against our kernels'.
test-train:
    scripts/with-libtorch cargo test --package autex-neural --package autex --features autex/train --lib --test neural --test autex train

# Train on each Tomita language from nothing, and extract its true DFA.
train-tomita:
    scripts/with-libtorch cargo test --features train --test autex tomita -- --ignored --nocapture

# Lint and test the Python package.
test-python:
    .ci/python

# Drive each kind of HTML report in Chromium.
test-report:
    AUTEX_EXTRAS=playwright scripts/with-python pytest -m browser

# Take the screenshots in docs/images again.
screenshots:
    AUTEX_EXTRAS="playwright pillow" scripts/with-python python crates/python/tests/screenshots.py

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
