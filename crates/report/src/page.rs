//! The page's source files, joined into one.

use autex_automata::picture;
use serde::Serialize;

const SKELETON: &str = include_str!("page.html");

const STYLES: &[&str] = &[
    include_str!("style/theme.css"),
    include_str!("style/page.css"),
    picture::STYLE,
    include_str!("style/explorer.css"),
    include_str!("style/charts.css"),
    include_str!("style/rules.css"),
    include_str!("style/print.css"),
];

/// They share one scope. Only the last does anything as it loads.
const SCRIPTS: &[&str] = &[
    include_str!("script/elements.js"),
    include_str!("script/wording.js"),
    include_str!("script/machines.js"),
    include_str!("script/viewport.js"),
    include_str!("script/stage.js"),
    include_str!("script/nearby.js"),
    include_str!("script/symbol-picture.js"),
    include_str!("script/legend.js"),
    include_str!("script/explanation.js"),
    include_str!("script/tape.js"),
    include_str!("script/inspector.js"),
    include_str!("script/findings.js"),
    include_str!("script/hypotheses.js"),
    include_str!("script/explorer.js"),
    include_str!("script/scorecard.js"),
    include_str!("script/charts.js"),
    include_str!("script/errors.js"),
    include_str!("script/hidden-states.js"),
    include_str!("script/matrices.js"),
    include_str!("script/conditions.js"),
    include_str!("script/rules.js"),
    include_str!("script/reports.js"),
    include_str!("script/main.js"),
];

pub(crate) fn assemble(data: &impl Serialize) -> String {
    // With no `<` in it, no text can end the element that holds the data. It goes in last, so that
    // no text is taken for a placeholder.
    let data = serde_json::to_string(data).unwrap_or_default().replace('<', "\\u003c");
    SKELETON
        .replacen("/* style */", &STYLES.join("\n"), 1)
        .replacen("/* script */", &SCRIPTS.join("\n"), 1)
        .replacen("/* data */", &data, 1)
}
