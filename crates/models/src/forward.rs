//! A network in three lines that read like its `forward`, for its owner to recognise.

use autex_neural::weights::{
    Activation, Block, Cell, Pooling, Readout, Reduction, Stage, Transformer, Weights,
};

/// The input, the layers and the head, each with its sizes in a comment.
pub(crate) fn lines(weights: &Weights) -> Vec<String> {
    let (input, mut width) = match &weights.embedding {
        Some(embedding) => ("embedding", embedding.columns()),
        None => ("one_hot", weights.inputs()),
    };
    let first = (format!("x = {input}(word)"), format!("{} → {width}", weights.inputs()));

    let mut states = String::from("x");
    let mut widths = vec![width.to_string()];
    for block in weights.all_blocks() {
        states = call_block(&block, states);
        width = block.outputs(width);
        widths.push(width.to_string());
    }
    let second = (format!("states = {states}"), widths.join(" → "));

    let pooled = match weights.pooling {
        Pooling::Last if !weights.backward.is_empty() => "cat(forward[-1], backward[0])",
        Pooling::AllLayers => "h_n.flatten()",
        Pooling::Mean => "states.mean()",
        Pooling::Max => "states.max()",
        Pooling::Sum => "states.sum()",
        Pooling::Flatten(_) => "states.flatten()",
        _ => "states[-1]",
    };
    let third = (
        format!("return {}", call_stages(&weights.head, pooled.into())),
        format!("{} → {}", weights.pooled(), weights.outputs()),
    );

    with_comments(&[first, second, third])
}

/// A network over rows in two lines that read like its `forward`. The code `inputs` gives a row of
/// `width` values to the `layers`.
pub fn forward_over_rows(inputs: &str, width: usize, layers: &[Block]) -> Vec<String> {
    let outputs = layers.iter().fold(width, |width, block| block.outputs(width));
    let calls = layers.iter().fold("x".into(), |argument, block| call_block(block, argument));
    with_comments(&[
        (format!("x = {inputs}"), width.to_string()),
        (format!("return {calls}"), format!("{width} → {outputs}")),
    ])
}

fn with_comments(lines: &[(String, String)]) -> Vec<String> {
    let longest = lines.iter().map(|(code, _)| code.len()).max().unwrap_or(0);
    lines.iter().map(|(code, sizes)| format!("{code:longest$}  # {sizes}")).collect()
}

/// The same for a transformer.
pub(crate) fn transformer_lines(weights: &Transformer) -> Vec<String> {
    let positions = if weights.positions.is_some() { " + positions" } else { "" };
    let mask = if weights.is_causal { "causal" } else { "unmasked" };
    let states = if weights.final_norm.is_some() { "norm(blocks(x))" } else { "blocks(x)" };
    let read = match weights.readout {
        Readout::First => "states[0]",
        Readout::Last => "states[-1]",
        Readout::Mean => "states.mean()",
        Readout::Max => "states.max()",
    };
    let output = format!("linear({})", call_stages(&weights.head, read.into()));
    let last = Vec::from_iter(weights.output_activation.map(Stage::Activation));
    let width = weights.width();
    let blocks =
        format!("{} {mask} blocks of {} heads", weights.blocks.len(), weights.heads.queries);
    with_comments(&[
        (
            format!("x = embedding(word){positions}"),
            format!("{} → {width}", weights.embedding.rows()),
        ),
        (format!("states = {states}"), blocks),
        (
            format!("return {}", call_stages(&last, output)),
            format!("{width} → {}", weights.output.rows()),
        ),
    ])
}

fn call_block(block: &Block, argument: String) -> String {
    let function = match block {
        Block::Stages(stages) => return call_stages(stages, argument),
        Block::Convolution(..) => "conv1d".into(),
        Block::Pool(_, Reduction::Max) => "max_pool1d".into(),
        Block::Recurrent { forward, backward, .. } => {
            let cell = match forward.cell {
                Cell::Tanh if forward.activation == Some(Activation::Identity) => "rnn_linear",
                Cell::Tanh if forward.activation.is_some() => "rnn",
                Cell::Tanh => "rnn_tanh",
                Cell::Relu => "rnn_relu",
                Cell::Lstm => "lstm",
                _ => "gru",
            };
            format!("{}{cell}", if backward.is_some() { "bidirectional_" } else { "" })
        }
        _ => "avg_pool1d".into(),
    };
    format!("{function}({argument})")
}

fn call_stages(stages: &[Stage], argument: String) -> String {
    stages.iter().fold(argument, |argument, stage| {
        let function = match stage {
            Stage::Linear(_) | Stage::Folded(_) => "linear".into(),
            Stage::Activation(activation) => format!("{activation:?}").to_lowercase(),
            _ => "layer_norm".into(),
        };
        // An activation's parameter would read as its argument.
        let function: &str = function.split('(').next().unwrap_or_default();
        format!("{function}({argument})")
    })
}
