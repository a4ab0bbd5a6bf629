//! A graph as a network over symbols: ours if a trace finds one and the general runtime confirms it,
//! and else a black box.

use super::array::require;
use super::black_box::{Axes, BlackBox, Caller, Lengths, Prober};
use super::checking::{Effect, Reference, SIDES};
use super::inputs::Inputs;
use super::runtime::Runtime;
use super::trace::{self, Found, Trace, trace};
use super::{Graph, Signature, flow, refusal};
use crate::architecture::check_vectors;
use crate::discovery::Input;
use crate::{Conventions, Feeding, LoadError, Padding, Reading};
use autex_neural::weights::{Matrix, Transformer};
use autex_neural::{Network, NetworkOptions, TransformerNetwork};

/// The most positions of a transformer that is traced. The work grows with their square.
const MOST_POSITIONS: usize = 512;

/// One way of calling a graph, and what a trace of it shows.
struct Candidate {
    caller: Caller,
    trace: Trace,
}

impl Graph {
    pub(crate) fn network(
        &self,
        vectors: Option<&Matrix>,
        conventions: &mut Conventions,
    ) -> Result<Reading, LoadError> {
        let (output, candidates) = self.candidates(vectors, conventions)?;
        let obstacle = candidates[0].trace.found.as_ref().err();
        let plain = Runtime::plain(self, output).map_err(|cause| refusal(obstacle, &cause))?;
        let Candidate { caller, trace } = along_time(candidates, &plain, conventions)?;

        let prober = Prober { runner: plain.runner(), caller: &caller, trace: &trace };
        let refuse = |cause: String| refusal(trace.found.as_ref().err(), &cause);
        let lengths = prober.lengths().map_err(refuse)?;
        let (mut axes, open) = Axes::find(&prober, lengths).map_err(refuse)?;
        if !open.is_empty() {
            axes = axes.with_time(match &trace.found {
                Ok(found) => found.time_axis,
                Err(_) => ask_for_positions(&open, conventions)?,
            });
        }

        let reference = Reference { prober, axes: &axes, lengths };
        if let Some(weights) = self.transformer(output, &reference) {
            let feeding = black_box_feeding(&reference, conventions)?;
            return Ok(Reading::Transformer { weights: Box::new(weights), feeding });
        }
        let obstacle = match &trace.found {
            Ok(found) => match self.confirmed(found, &reference, conventions)? {
                Ok(reading) => return Ok(reading),
                Err(obstacle) => obstacle,
            },
            Err(obstacle) => obstacle.clone(),
        };
        let mut reason = format!("run by rten: {}", super::cannot_run(&obstacle));
        if let Lengths { shortest: shortest @ 2.., is_fixed: false } = lengths {
            reason += &format!("; a word of fewer than {shortest} symbols gets zeros");
        }
        Ok(Reading::BlackBox {
            feeding: black_box_feeding(&reference, conventions)?,
            inputs: caller.symbols().or(trace.symbols),
            gives_probabilities: self.gives_probabilities(output),
            model: Box::new(BlackBox::new((self, output), plain, caller, &trace, lengths, axes)),
            reason,
        })
    }

    /// The name of the output, and at least one way to call the graph on symbols.
    fn candidates(
        &self,
        vectors: Option<&Matrix>,
        conventions: &mut Conventions,
    ) -> Result<(&str, Vec<Candidate>), LoadError> {
        let input = if vectors.is_some() { Input::Vectors } else { Input::Symbols };
        let (output, port) = self.output(conventions)?;
        let mut candidates = Vec::new();
        for inputs in Inputs::all(self, (output, port), input, conventions)? {
            let trace = trace(self, &Signature { inputs: &inputs, output });
            if trace.found.as_ref().is_ok_and(|found| !found.network.has_memory()) {
                return Err(LoadError::RealValued("the graph has no memory".into()));
            }
            // Real numbers are symbols only if the graph looks them up, or if they are vectors.
            let is_recurrent = trace.found.is_ok() || trace.is_past_recurrence;
            let reads_symbols = match inputs.features {
                Some(_) => inputs.word.rank() == 3 || is_recurrent,
                None => inputs.word.is_integer() || trace.symbols.is_some(),
            };
            let is_settled = is_recurrent && inputs.fixed_length != Some(1) && !inputs.is_misnamed;
            let padding = trace.padding().unwrap_or(0);
            let caller = Caller { inputs, vectors: vectors.cloned(), padding };
            if reads_symbols && is_settled {
                candidates = vec![Candidate { caller, trace }];
                break;
            }
            candidates.extend(reads_symbols.then_some(Candidate { caller, trace }));
        }
        if let Some(vectors) = vectors {
            let features = candidates.first().and_then(|first| first.caller.inputs.features);
            check_vectors(vectors, features)?;
        }
        if candidates.is_empty() {
            return Err(LoadError::RealValued("the graph looks up no symbols".into()));
        }
        Ok((output, candidates))
    }

    /// The reading of `found`, or else how the general runtime departs from it.
    fn confirmed(
        &self,
        found: &Found,
        reference: &Reference<'_>,
        conventions: &mut Conventions,
    ) -> Result<Result<Reading, String>, LoadError> {
        let Prober { caller, trace, .. } = reference.prober;
        let mut reading =
            found.network.clone().into_reading(caller.vectors.as_ref(), conventions)?;
        let Reading::Recurrent { weights, feeding } = &mut reading else { return Ok(Ok(reading)) };
        let mut options = NetworkOptions::default();
        options.threads = 1;
        options.cache_bytes = 0;

        let mut ours = Network::new(weights, &options)?;
        if let Some(length) = reference.difference(&mut ours, found.length) {
            return Ok(Err(format!("they give other outputs for a word of length {length}")));
        }

        // The trace holds for words without padding. If the graph tells padding apart, it must skip it.
        let fixed_length = reference.lengths.fixed();
        if trace.compared.is_some() || caller.inputs.takes_mask() {
            if !skips(reference, &mut ours, conventions)? {
                return Ok(Err("they lack what it does with padding".into()));
            }
            skip_padding(feeding, trace);
        } else if fixed_length != Some(1) || caller.inputs.others.is_empty() {
            // A graph for one position that takes a state is a step, which is called again and again.
            feeding.length = fixed_length;
            feeding.is_example_length = self.declares_example && weights.blocks.is_empty();
        }
        Ok(Ok(reading))
    }

    /// The transformer that a trace finds and the general runtime confirms. The trace says nothing of
    /// padding, so a graph that tells padding apart stays with that runtime.
    fn transformer(&self, output: &str, reference: &Reference<'_>) -> Option<Transformer> {
        let Prober { caller, trace, .. } = reference.prober;
        let has_softmax = self.proto.nodes.iter().any(|node| node.operator == "Softmax");
        require(has_softmax && trace.found.is_err() && !trace.is_past_recurrence)?;
        require(trace.compared.is_none() && !caller.inputs.takes_mask())?;
        let Lengths { shortest, is_fixed } = reference.lengths;
        require(is_fixed || shortest == 1)?;
        let probed = || reference.prober.longest(shortest, |length| length <= MOST_POSITIONS + 1);
        let longest = reference.lengths.fixed().or(trace.positions).or_else(probed)?;
        require(longest <= MOST_POSITIONS)?;
        let signature = Signature { inputs: &caller.inputs, output };
        let (weights, time_axis) = trace::transformer(self, &signature, longest)?;
        require(time_axis.is_some() == reference.axes.tags)?;

        let mut options = NetworkOptions::default();
        options.threads = 1;
        let mut ours = TransformerNetwork::new(&weights, &options).ok()?;
        reference.agrees_up_to(&mut ours, longest).then_some(weights)
    }

    /// What the last operator that changes values says of `output`.
    fn gives_probabilities<'g>(&'g self, mut output: &'g str) -> Option<bool> {
        for node in self.proto.nodes.iter().rev() {
            if node.outputs.iter().any(|name| name == output) {
                match node.operator.as_str() {
                    "Sigmoid" | "HardSigmoid" | "Softmax" => return Some(true),
                    "Gemm" | "Add" | "LogSoftmax" | "Tanh" => return Some(false),
                    _ if flow::moves(node) => output = node.input(0)?,
                    _ => return None,
                }
            }
        }
        None
    }
}

/// The candidate whose axis of time is the one along which the graph relates positions.
fn along_time(
    mut candidates: Vec<Candidate>,
    plain: &Runtime,
    conventions: &mut Conventions,
) -> Result<Candidate, LoadError> {
    // An axis of length 1 is time only in a graph for a single step.
    let is_single = |candidate: &Candidate| candidate.caller.inputs.fixed_length == Some(1);
    let has_longer = !candidates.iter().all(is_single);
    candidates.retain(|candidate| {
        !(has_longer && is_single(candidate) && candidate.trace.found.is_err())
    });

    let mut order: Vec<usize> = (0..candidates.len()).collect();
    let relates = |&at: &usize| {
        let Candidate { caller, trace } = &candidates[at];
        Prober { runner: plain.runner(), caller, trace }.relates_positions()
    };
    let relating: Vec<_> =
        order.iter().copied().filter(|at| order.len() > 1 && relates(at)).collect();
    let is_settled = matches!(relating[..], [only] if !candidates[only].caller.inputs.is_misnamed);
    order.sort_by_key(|&at| {
        let Candidate { caller, trace } = &candidates[at];
        (caller.inputs.is_misnamed, !relating.contains(&at), trace.found.is_err())
    });
    let name = |at: usize| candidates[at].caller.inputs.time.unwrap_or_default().to_string();
    let options: Vec<_> = order.into_iter().map(|at| (name(at), at)).collect();
    let chosen = match is_settled {
        true => conventions.offer("time-axis", &options)?,
        false => conventions.choose("time-axis", &options)?,
    };
    Ok(candidates.swap_remove(chosen))
}

/// Which of the `open` axes of the output holds positions, if any does.
fn ask_for_positions(
    open: &[usize],
    conventions: &mut Conventions,
) -> Result<Option<usize>, LoadError> {
    let axes = open.iter().map(|&axis| (axis.to_string(), Some(axis)));
    let options: Vec<_> = axes.chain([("none".into(), None)]).collect();
    conventions.ask("output-time-axis", &options)
}

/// Whether padded words get what `ours` gives them without padding.
fn skips(
    reference: &Reference<'_>,
    ours: &mut Network,
    conventions: &mut Conventions,
) -> Result<bool, LoadError> {
    let effects = reference.effects(Some(ours));
    if !effects.contains(&Effect::Skipped) || !effects.contains(&Effect::Changes) {
        return Ok(effects.contains(&Effect::Skipped));
    }
    // It depends on the side. A graph of open length is usually given no padding at all.
    let side = match reference.lengths.is_fixed {
        true => conventions.ask("pad-side", &SIDES)?,
        false => {
            let mut sides = SIDES;
            sides.sort_by_key(|&(_, side)| effects[side] != Effect::Skipped);
            conventions.choose("pad-side", &sides)?
        }
    };
    Ok(effects[side] == Effect::Skipped)
}

fn skip_padding(feeding: &mut Feeding, trace: &Trace) {
    feeding.skips_padding = true;
    feeding.padding =
        trace.padding().map(|input| Padding { input, is_masked: trace.compared.is_some() });
}

fn black_box_feeding(
    reference: &Reference<'_>,
    conventions: &mut Conventions,
) -> Result<Feeding, LoadError> {
    let Prober { caller, trace, .. } = reference.prober;
    // Any other symbol that a graph singles out, and does not skip, is no likelier padding for that.
    let row = trace.compared.filter(|&input| input == 0).or(trace.zero_row);
    let mut feeding = Feeding {
        padding: row.map(|input| Padding { input, is_masked: false }),
        length: reference.lengths.fixed(),
        tags: reference.axes.tags,
        reads_vectors: caller.inputs.features.is_some() && caller.vectors.is_none(),
        takes_mask: caller.inputs.takes_mask(),
        ..Feeding::default()
    };
    if trace.compared.is_some() || feeding.takes_mask {
        let effects = reference.effects(None);
        let is_skipped = effects.contains(&Effect::Skipped) && !effects.contains(&Effect::Changes);
        match (is_skipped, feeding.length) {
            (true, None) => skip_padding(&mut feeding, trace),
            // Words must be padded all the same, but the left is no different, or makes no sense.
            (true, Some(_)) => {
                feeding.padding = trace.padding().map(|input| Padding { input, is_masked: false });
                conventions.offer("pad-side", &SIDES)?;
            }
            (false, _) => {}
        }
    }
    Ok(feeding)
}
