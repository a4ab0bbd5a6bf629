//! What a file can leave open, in words.

/// Each question by its name. Where a name ends in a hyphen, the name of a module or an input follows.
const QUESTIONS: &[(&str, &str)] = &[
    ("activation", "Which activation has the recurrent layer?"),
    ("cell-activation", "Which activation has a GRU or an LSTM beside its gates?"),
    ("convolution-activation", "What follows a convolution?"),
    ("convolution-padding", "How does a convolution treat the ends of a word?"),
    ("convolution-pooling", "Is a convolution followed by local pooling?"),
    ("convolution-stride", "What stride has a convolution?"),
    ("elu-alpha", "Which alpha has the ELU?"),
    ("embedding-activation", "What follows the embedding?"),
    ("gate-activation", "Which activation have the gates?"),
    ("gate-order", "In which order do the gates lie?"),
    ("gelu", "Is the GELU exact, or approximated by tanh?"),
    ("graph-output", "Which of the graph's outputs counts?"),
    ("head", "Which head counts?"),
    ("head-activation", "What stands between two linear layers?"),
    ("input", "Does it read one-hot symbols, or real numbers?"),
    ("input-", "What does this input of the graph get?"),
    ("input-activation", "What stands before the recurrent layer?"),
    ("key-", "config.json has this key, which autex does not know. Does it change the outputs?"),
    ("length", "Does it read words as they are, or padded to one length?"),
    ("mask", "Does this release of Keras hand the mask on from layer to layer?"),
    ("masked-layers", "Which recurrent layers skip the padding?"),
    ("module-", "What does this module of yours do?"),
    ("negative-slope", "Which slope has the leaky ReLU?"),
    ("norm-activation", "What follows a normalisation?"),
    ("norm-epsilon", "What does a normalisation add to the variance?"),
    ("order", "In which order do the layers run?"),
    ("output", "What follows the last layer?"),
    ("output-time-axis", "Along which axis of the output do positions lie, if along any?"),
    ("pad-side", "On which side are words padded?"),
    ("pad-to", "To which length are words padded?"),
    ("padding", "What are words padded with?"),
    ("padding-vector", "Is the padding a one-hot vector, or zeros?"),
    ("parametrisation", "Is the parametrisation a weight normalisation?"),
    ("pooling", "Which states does the head read?"),
    ("pre-norm-activation", "What stands before a normalisation?"),
    ("predictions", "Which output stands for which symbol?"),
    ("reset-after", "Has the GRU `reset_after`?"),
    ("score", "Is the output a logit, cut at 0, or from 0 to 1, cut at 0.5?"),
    ("softmax-axis", "Does the softmax run over the values of one position?"),
    ("softplus-beta", "Which beta has the softplus?"),
    ("start", "What does it read before a word's first symbol?"),
    ("start-and-end", "Where among the inputs are the start and end symbols?"),
    ("start-state", "Which tensors are the start state?"),
    ("state-activation", "What follows the recurrent layer?"),
    ("state-dict", "Which of the file's state dicts is the network?"),
    ("task", "Are the outputs classes, or the next symbol?"),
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
