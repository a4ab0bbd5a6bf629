//! Qiu and others, "PBRE: a rule extraction method from trained neural networks designed for smart
//! home services".

pub(super) mod lights;
pub(super) mod uci;

use super::{Shown, Style};

const RULES: Shown = ("rules", "rules", Style::Mean);
const SEEN: Shown = ("seen_similarity", "similarity, seen", Style::Percent);
const UNSEEN: Shown = ("unseen_similarity", "similarity, unseen", Style::Percent);
const INFERENCE: Shown = ("unseen_inference", "inference, unseen", Style::Percent);

const SOURCE: super::Paper = super::Paper { page: "pbre", title: "Qiu and others: PBRE's rules" };
