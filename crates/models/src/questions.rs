//! What a file can leave open, in words.

/// Each question by its name. Where a name ends in a hyphen, the name of a module or an input follows.
const QUESTIONS: &[(&str, &str)] = &[
    ("activation", "Which activation has the recurrent layer, or a block's MLP?"),
    (
        "attention-scale",
        "Is attention divided by the root of a head's width, of the whole width, or not at all?",
    ),
    ("bare-norm", "The blocks have no weights for norms. Do they still have norms?"),
    ("causal", "Does each position attend only to itself and those before it?"),
    ("cell-activation", "Which activation has a GRU or an LSTM beside its gates?"),
    ("convolution-activation", "What follows a convolution?"),
    ("convolution-padding", "How does a convolution treat the ends of a word?"),
    ("convolution-pooling", "Is a convolution followed by local pooling?"),
    ("convolution-stride", "What stride has a convolution?"),
    ("elu-alpha", "Which alpha has the ELU?"),
    ("embedding", "Which tensor is the embedding?"),
    ("embedding-activation", "What follows the embedding?"),
    ("embedding-scale", "What is the embedding multiplied by?"),
    ("gate-activation", "Which activation have the gates?"),
    ("gate-order", "In which order do the gates lie?"),
    ("gelu", "Is the GELU exact, or approximated by tanh?"),
    ("graph-output", "Which of the graph's outputs counts?"),
    ("head", "Which head counts?"),
    ("head-activation", "What stands between two linear layers?"),
    ("heads", "How many heads has the attention?"),
    ("input", "Does it read one-hot symbols, or real numbers?"),
    ("input-", "What does this input of the graph get?"),
    ("input-activation", "What stands before the recurrent layer?"),
    ("joined", "In which order does the cell join its input and its state?"),
    ("key-", "config.json has this key, which autex does not know. Does it change the outputs?"),
    ("length", "Does it read words as they are, or padded to one length?"),
    ("mask", "Does this release of Keras hand the mask on from layer to layer?"),
    ("masked-layers", "Which recurrent layers skip the padding?"),
    ("mlp-order", "In which order do the layers of a block's MLP run?"),
    ("module-", "What does this module of yours do?"),
    ("negative-slope", "Which slope has the leaky ReLU?"),
    ("norm", "Is a norm without a bias a layer norm, or an RMS norm?"),
    ("norm-activation", "What follows a normalisation?"),
    ("norm-epsilon", "What does a normalisation add to the variance?"),
    ("norm-order", "Which norm is the attention's, and which the MLP's?"),
    ("norm-place", "Does a norm stand before the attention and the MLP, or after each sum?"),
    ("order", "In which order do the layers run?"),
    ("output", "What follows the last layer?"),
    ("output-time-axis", "Along which axis of the output do positions lie, if along any?"),
    ("pad-side", "On which side are words padded?"),
    ("pad-to", "To which length are words padded?"),
    ("padding", "What are words padded with?"),
    ("padding-vector", "Is the padding a one-hot vector, or zeros?"),
    ("parametrisation", "Is the parametrisation a weight normalisation?"),
    ("place-", "What does this norm come after?"),
    ("pooling", "Which states does the head read?"),
    ("positions", "How does it tell positions apart?"),
    ("pre-norm-activation", "What stands before a normalisation?"),
    ("predictions", "Which output stands for which symbol?"),
    ("reset-after", "Has the GRU `reset_after`?"),
    ("score", "Is the output a logit, cut at 0, or from 0 to 1, cut at 0.5?"),
    ("softmax-axis", "Does the softmax run over the values of one position?"),
    ("softplus-beta", "Which beta has the softplus?"),
    ("spare-inputs", "The network has more inputs than the vocabulary names. Which have no name?"),
    (
        "spare-names",
        "The vocabulary has more names than the network has inputs. Are the last unused?",
    ),
    ("special-inputs", "Are inputs such as <unk> symbols beside the characters?"),
    ("start", "What does it read before a word's first symbol?"),
    ("start-and-end", "Where among the inputs are the start and end symbols?"),
    ("start-state", "Which tensors are the start state?"),
    ("state-activation", "What follows the recurrent layer, or the pooling?"),
    ("state-dict", "Which of the file's state dicts is the network?"),
    ("task", "Are the outputs classes, or the next symbol?"),
    ("template", "Is the layer beside the encoder only the one that was copied into it?"),
    ("tied", "Is the embedding the output layer too?"),
    ("time-axis", "Along which axis of the input does the word lie?"),
    ("word-input", "Which of the graph's inputs takes the word?"),
];

/// The [convention](crate::ModelOptions::conventions) of this name, as a question to the user.
pub fn question(name: &str) -> Option<&'static str> {
    let exact = QUESTIONS.iter().find(|(known, _)| *known == name);
    let is_family = |known: &str| known.ends_with('-') && name.starts_with(known);
    let found = exact.or_else(|| QUESTIONS.iter().find(|(known, _)| is_family(known)));
    found.map(|(_, text)| *text)
}

/// Whether the answer only says what the outputs mean, and changes none of them.
pub(crate) fn is_about_meaning(name: &str) -> bool {
    ["task", "score", "predictions"].contains(&name)
}
