//! Qiu and others, "PBRE: a rule extraction method from trained neural networks designed for smart
//! home services".

pub(super) mod lights;
pub(super) mod uci;

use super::{Shown, Style};

const RULES: Shown = ("rules", "rules", Style::Mean);
const SEEN: Shown = ("seen_similarity", "similarity, seen", Style::Percent);
const UNSEEN: Shown = ("unseen_similarity", "similarity, unseen", Style::Percent);
const INFERENCE: Shown = ("unseen_inference", "inference, unseen", Style::Percent);

const SOURCE: super::Paper = super::Paper {
    page: "pbre",
    authors: "Qiu and others",
    title: "Qiu and others: PBRE's rules",
    left_out: &[
        ["Figures 2 and 6", "They explain the method and the simulator, and show no result."],
        ["Table 4, the authors' rules", "Our copy lacks it."],
        ["Tables 1 and 3, Figures 1 and 3 to 5", "Our copy neither has nor mentions them."],
        [
            "The comparison with other extractors of rules",
            "Our copy of the paper has neither its figures nor the baseline's settings. `docs/performance.md` sets autex's rules beside a decision tree and RIPPER.",
        ],
        [
            "The cells of Table 2 and Figures 7 and 8",
            "Our copy lacks them. In their place stand the rules and similarities that the authors' own weights give.",
        ],
    ],
};
