venv := env("AUTEX_VENV", "target/venv")

# List the recipes.
default:
    @just --list --unsorted

# What a change must pass.
check:
    .ci/run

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
bench-peers: peers-venv
    cargo build --release --package autex --package autex-benches --bins
    {{ venv }}/bin/python benches/peers/kernels.py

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
