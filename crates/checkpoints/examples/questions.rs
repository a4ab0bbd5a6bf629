//! Lists what a file leaves open about how its network is run.

use autex_checkpoints::{Checkpoint, Conventions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a checkpoint")?;
    let checkpoint = Checkpoint::open(path)?;
    let mut conventions = Conventions::default();
    checkpoint.network(&mut conventions)?;
    println!("{}", checkpoint.format());
    for question in conventions.open() {
        println!(
            "  {}: {}, or {}",
            question.name,
            question.value,
            question.alternatives.join(", ")
        );
    }
    Ok(())
}
