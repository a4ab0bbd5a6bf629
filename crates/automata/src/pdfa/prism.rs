//! Probabilistic automata in the language of the model checkers PRISM and Storm.

use super::{Move, Pdfa};
use crate::{Alphabet, State};

impl Pdfa {
    /// A discrete-time Markov chain that takes a step for each symbol, and one for the end.
    ///
    /// The variable `state` has the state, and `symbol` the number of the last symbol. The labels are
    /// `s0` and so on, `end`, and `on_NAME` for each symbol whose name is an identifier. The reward
    /// `length` counts the symbols.
    pub fn to_prism(&self, alphabet: &Alphabet) -> String {
        let ended = self.states();
        let none = self.symbols();
        let mut text = format!(
            "// A probabilistic automaton. The word has ended in state {ended}, and symbol {none} is \
             none.\ndtmc\n\nmodule automaton\n  state : [0..{ended}] init 0;\n  symbol : [0..{none}] \
             init {none};\n"
        );
        for state in State::all(self.states()) {
            let branch = |Move { step, probability }| {
                let (symbol, target) =
                    step.map_or((none, ended), |(a, to)| (a.index(), to.index()));
                format!("{probability:?} : (state'={target}) & (symbol'={symbol})")
            };
            let possible = self.moves(state).filter(|next| next.probability > 0.0);
            let branches = Vec::from_iter(possible.map(branch)).join("\n    + ");
            text += &format!("  [] state={} -> {branches};\n", state.0);
        }
        text += &format!("  [] state={ended} -> true;\nendmodule\n\n");
        text += &format!("rewards \"length\"\n  symbol<{none} : 1;\nendrewards\n\n");
        text += &format!("label \"end\" = state={ended};\n");
        text.extend((0..ended).map(|state| format!("label \"s{state}\" = state={state};\n")));
        for (number, name) in alphabet.names().iter().enumerate() {
            text += &match name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                true => format!("label \"on_{name}\" = symbol={number};\n"),
                false => format!("// symbol={number} is \"{}\"\n", name.escape_default()),
            };
        }
        text
    }
}
