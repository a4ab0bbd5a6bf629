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
