//! Writes a page on which to try words on an automaton.

use autex_report::HtmlReport;
use autex_report::automata::Automaton;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let parity = Automaton::parse(
        "digraph {
            __start0 -> even; even [shape=doublecircle];
            even -> odd [label=1]; odd -> even [label=1];
            even -> even [label=0]; odd -> odd [label=0]
        }",
    )?;
    let path = std::env::temp_dir().join("parity.html");
    HtmlReport::of_automaton(&parity).named("Parity").save(&path)?;
    println!("saved as {}", path.display());
    Ok(())
}
