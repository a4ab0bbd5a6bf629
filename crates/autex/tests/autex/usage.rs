//! What the command says about itself.

use crate::command::Folder;

#[test]
fn every_command_has_help_with_an_example() {
    for command in
        ["extract", "audit", "prove", "inspect", "run", "compare", "rules", "completions"]
    {
        let help = Folder::new().autex(&[command, "--help"]).text(0);
        let (_, examples) = help.split_once("\nExample").expect(command);
        assert!(examples.contains(&format!("autex {command} ")), "{help}");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Folder::new().autex(&["completions", shell]).text(0).contains("max-states"));
    }
}

#[test]
fn bad_usage_gets_status_2_and_a_suggestion() {
    Folder::new().autex(&["extrct"]).assert_refused("extract");
    Folder::new().autex(&["extract"]).assert_refused("NETWORK");
}
