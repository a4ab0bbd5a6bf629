//! DOT files that would pass for a DFA or a Moore machine over odd symbols, but are something else.

use rustc_hash::FxHashMap;

use super::FormatError;
use super::dot::{Edge, Graph, unescape};

/// Probabilities are printed with few digits, so their sums are this far off.
const ROUNDING: f64 = 0.02;

const LITERALLY: &str = "or add the graph attribute kind=\"dfa\" or kind=\"moore\" if each label is \
                         one symbol, or kind=\"mealy\" if each is an input and an output";

/// Refuses FlexFringe's drawings, whose states are labelled with counts.
pub(super) fn check_state_labels(graph: &Graph<'_>) -> Result<(), FormatError> {
    let has_counts = |label: &str| {
        label.contains('#') && ["fin:", "path:"].iter().any(|key| label.contains(key))
    };
    match graph.nodes.iter().find(|node| node.label.is_some_and(has_counts)) {
        Some(node) => Err(FormatError::at(
            node.line,
            "this is FlexFringe's drawing, whose states hold counts and no verdicts; redraw it \
             with `shape=doublecircle` on the accepting states, and only its name in each label",
        )),
        None => Ok(()),
    }
}

pub(super) fn check_one_start(graph: &Graph<'_>) -> Result<(), FormatError> {
    let is_marker = |edge: &&Edge<'_>| graph.nodes[edge.from].name.starts_with("__start");
    match graph.edges.iter().filter(is_marker).nth(1) {
        Some(edge) => Err(FormatError::at(
            edge.line,
            "a second start state makes this a nondeterministic automaton, or AutomataLib's system \
             of procedures, which names no return symbol; give a DFA with just one start state, or \
             an SPA in autex's JSON or DOT",
        )),
        None => Ok(()),
    }
}

/// Refuses `edges` whose labels say more than one symbol. `has_outputs` tells whether any state
/// accepts or has an output.
pub(super) fn check_labels(edges: &[Edge<'_>], has_outputs: bool) -> Result<(), FormatError> {
    check_weights_and_stacks(edges, has_outputs)?;
    let has_output = |edge: &Edge<'_>| edge.label.find('/').is_some_and(|at| at > 0);
    let all_have_outputs = edges.first().filter(|_| !has_outputs && edges.iter().all(has_output));
    if let Some(edge) = edges.iter().find(|edge| edge.label.contains(" / ")).or(all_have_outputs) {
        let fault = "has an output, as in a Mealy machine";
        return refuse(edge, fault, "give every edge one, and no state an output or a ring");
    }
    check_symbols(edges)
}

/// Refuses `edges` whose labels say more than an input and an output. `inputs` are the same edges
/// without their outputs.
pub(super) fn check_mealy_labels(
    edges: &[Edge<'_>],
    inputs: &[Edge<'_>],
) -> Result<(), FormatError> {
    let is_list = |edge: &&Edge<'_>| {
        let label = unescape(edge.label);
        let is_parted = has_bare_comma(&label) || label.contains([';', '\n']);
        label.contains("<br") || (is_parted && label.matches('/').count() > 1)
    };
    if let Some(edge) = edges.iter().find(is_list) {
        return refuse(edge, "lists several transitions", "give each its own edge");
    }
    check_weights_and_stacks(edges, false)?;
    check_symbols(inputs)
}

fn refuse(edge: &Edge<'_>, fault: &str, way_out: &str) -> Result<(), FormatError> {
    let label = unescape(edge.label);
    Err(FormatError::at(edge.line, format!("the label {label:?} {fault}; {way_out}, {LITERALLY}")))
}

fn check_weights_and_stacks(edges: &[Edge<'_>], has_outputs: bool) -> Result<(), FormatError> {
    let Some(first) = edges.first() else { return Ok(()) };
    if are_probabilities(edges) {
        let fault = "has a probability, so this is a probabilistic automaton";
        let way_out = "label each edge `symbol / probability` and add the graph attribute \
                       kind=\"pdfa\" if a symbol decides the next state, or else give a WFA in JSON";
        return refuse(first, fault, way_out);
    }
    if let Some(edge) = edges.iter().find(|edge| has_stack_action(edge.label, has_outputs)) {
        let fault = "has a stack action, so this is a pushdown automaton";
        return refuse(edge, fault, "give an SPA in autex's JSON or DOT");
    }
    Ok(())
}

/// Refuses labels that stand for several symbols, or for none.
fn check_symbols(edges: &[Edge<'_>]) -> Result<(), FormatError> {
    if let Some(edge) = edges.iter().find(|edge| is_set(&unescape(edge.label))) {
        return refuse(edge, "lists several symbols", "give each its own edge");
    }
    let is_greek = |edge: &Edge<'_>| edge.label.contains(['α', 'β', 'γ', 'δ']);
    match edges
        .iter()
        .find(|edge| ["ε", "ϵ", "ɛ", "λ", "&epsilon;", "epsilon"].contains(&edge.label.trim()))
    {
        Some(edge) if !edges.iter().any(is_greek) => refuse(
            edge,
            "reads no symbol, so this is a nondeterministic automaton",
            "determinise it",
        ),
        _ => Ok(()),
    }
}

/// Whether each label ends in a number, and those of a state, or of a state and an input, sum to 1
/// at most.
fn are_probabilities(edges: &[Edge<'_>]) -> bool {
    let mut sums: FxHashMap<(usize, &str), f64> = FxHashMap::default();
    for edge in edges {
        let label = edge.label.trim_end_matches([' ', ')', ']']);
        let rest = label.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_apart = rest.is_empty()
            || rest.ends_with([':', '/', ' ', ',', '(', '[', '|', '='])
            || rest.ends_with("\\n");
        let Some(probability) = label[rest.len()..].parse::<f64>().ok().filter(|_| is_apart) else {
            return false;
        };
        *sums.entry((edge.from, rest)).or_default() += probability;
    }
    edges.iter().any(|edge| edge.label.contains('.'))
        && sums.values().all(|&sum| sum <= 1.0 + ROUNDING)
}

/// `( / push(x)`, a textbook's `a, Z → AZ`, or AALpy's `ret / (state, call)` for a return. The last
/// could be a Mealy machine's output, unless the states have outputs.
fn has_stack_action(label: &str, has_outputs: bool) -> bool {
    let after = |mark: char| label.split_once(mark).map_or("", |(_, rest)| rest).trim_start();
    let is_action = |action: &&str| {
        let is_called = |mark| {
            after(mark).strip_prefix(action).is_some_and(|rest| rest.starts_with(['(', ' ']))
        };
        ['/', ';', ':', '|'].into_iter().any(is_called)
            || (label.contains(" /") && after('/').starts_with(action))
    };
    let is_return = after('/').starts_with('(') && after('/').contains(',') && label.ends_with(')');
    ["push", "pop"].iter().any(is_action)
        || (is_return && has_outputs)
        || (has_bare_comma(label)
            && ["->", "→", "/", ";"].iter().any(|mark| after(',').contains(mark)))
}

/// `a, b`, a line for each, `{a, b}`, `a-z`, `[^a]`, `Σ` or `Σ - {a}`.
fn is_set(label: &str) -> bool {
    let label = label.trim();
    let within = |open, close| label.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    let is_range = |text: &str| match text.as_bytes() {
        &[from, b'-', to] => {
            from < to && from.is_ascii_alphanumeric() && to.is_ascii_alphanumeric()
        }
        _ => false,
    };
    let is_class = |inner: &str| {
        inner.starts_with('^')
            || (0..inner.len()).any(|at| inner.get(at..at + 3).is_some_and(is_range))
    };
    has_bare_comma(within('{', '}').unwrap_or(label))
        || label.contains('\n')
        || label.contains("<br")
        || label.starts_with('Σ')
        || is_range(label)
        || within('[', ']').is_some_and(is_class)
}

/// Whether a comma separates two things outside all brackets. That of `put(1,2)` does not.
fn has_bare_comma(label: &str) -> bool {
    let is_balanced =
        label.matches(['(', '[', '{']).count() == label.matches([')', ']', '}']).count();
    // In `(, a, )` the brackets are symbols themselves.
    let has_lone_bracket = label.split(',').any(|part| ["(", "[", "{"].contains(&part.trim()));
    let mut depth = 0_isize;
    label.char_indices().any(|(at, character)| {
        depth += isize::from("([{".contains(character)) - isize::from(")]}".contains(character));
        let is_outside = depth <= 0 || !is_balanced || has_lone_bracket;
        character == ',' && is_outside && at > 0 && at + 1 < label.len()
    })
}
