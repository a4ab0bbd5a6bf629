//! Which modules make each block. Names find the attention, and shapes tell the rest.

use crate::discovery::{counting_order, numbered};
use crate::state_dict::{is_within, join};
use crate::tensor::Tensor;
use crate::{Conventions, LoadError};

const MAX_BLOCKS: usize = 256;

/// Layers that give all queries, then all keys, then all values. One of another name may mix them.
const FUSED: [&str; 2] = ["in_proj", "c_attn"];
const SEPARATE: [[&str; 3]; 6] = [
    ["query", "key", "value"],
    ["q", "k", "v"],
    ["q_proj", "k_proj", "v_proj"],
    ["q_linear", "k_linear", "v_linear"],
    ["wq", "wk", "wv"],
    ["w_q", "w_k", "w_v"],
];

/// The names of a block and of its modules.
pub(super) struct Modules {
    pub(super) block: String,
    pub(super) attention: String,
    /// The layers whose outputs, one after the other, are the queries, keys and values.
    pub(super) attention_input: Vec<String>,
    pub(super) attention_output: String,
    /// How many heads there are, if each is a module.
    pub(super) heads: Option<usize>,
    pub(super) mlp: Option<[String; 2]>,
    /// That of the attention and then that of the MLP, or none at all.
    pub(super) norms: Vec<String>,
}

impl Modules {
    /// Whether it attends with `nn.MultiheadAttention`.
    pub(super) fn is_pytorch(&self) -> bool {
        last(&self.attention_input[0]) == "in_proj"
    }

    /// Whether it has the names of nanoGPT, minGPT or TransformerLens.
    pub(super) fn is_gpt(&self) -> bool {
        last(&self.attention) == "attn" && !self.is_pytorch()
    }
}

pub(super) fn parent(module: &str) -> &str {
    module.rsplit_once('.').map_or("", |(parent, _)| parent)
}

fn last(module: &str) -> &str {
    module.rsplit_once('.').map_or(module, |(_, last)| last)
}

fn without_digits(name: &str) -> String {
    name.replace(|character: char| character.is_ascii_digit(), "")
}

pub(super) fn has_queries(module: &str) -> bool {
    let mut names = FUSED.into_iter().chain(SEPARATE.map(|[query, ..]| query));
    names.any(|name| last(module).eq_ignore_ascii_case(name))
}

pub(super) fn refusal(module: &str, fault: &str) -> LoadError {
    let module = module.escape_debug();
    LoadError::Unsupported(format!("module {module} {fault}; export the network to ONNX"))
}

/// The blocks from the input up, of which there is at least one. An unused one is removed from
/// `tensors`. Only those of TransformerLens, which `may_lack_mlp`, are known to be residual without.
pub(super) fn find(
    tensors: &mut Vec<Tensor>,
    may_lack_mlp: bool,
    conventions: &mut Conventions,
) -> Result<Vec<Modules>, LoadError> {
    let weights = tensors.iter().map(Tensor::path).filter(|&(_, leaf)| leaf == "weight");
    let mut queries = Vec::from_iter(weights.map(|(module, _)| module.to_owned()));
    queries.retain(|module| has_queries(module));
    queries.sort_by_cached_key(|module| counting_order(module));
    let mut groups = Vec::from_iter(queries.chunk_by(|a, b| attention_of(a) == attention_of(b)));
    if groups.len() > MAX_BLOCKS {
        return Err(LoadError::Limit(format!("the network has more than {MAX_BLOCKS} blocks")));
    }
    let block_of = |group: &[String]| parent(attention_of(&group[0])).to_owned();

    // `nn.TransformerEncoder` copies the layer that it is given, which many models keep as well.
    let is_listed = |group: &&[String]| numbered(&block_of(group)).is_some();
    if groups.iter().any(is_listed)
        && let Some(at) = groups.iter().position(|group| !is_listed(group))
        && groups[at][0].ends_with(".self_attn.in_proj")
        && conventions.choose("template", &[("unused", true), ("used", false)])?
    {
        let template = block_of(groups.remove(at));
        tensors.retain(|tensor| !is_within(&tensor.name, &template));
    }

    let mut blocks = Vec::<Modules>::new();
    for group in groups {
        let block = modules(tensors, group, may_lack_mlp, conventions)?;
        let continues =
            |before: &Modules| without_digits(&before.block) == without_digits(&block.block);
        if !blocks.last().is_none_or(continues) {
            return Err(refusal(&block.block, "does not continue the blocks before it"));
        }
        blocks.push(block);
    }
    match blocks.is_empty() {
        true => Err(LoadError::Unsupported("the transformer has no block".into())),
        false => Ok(blocks),
    }
}

/// The module that attends, which may have a list of `heads` between itself and its queries.
fn attention_of(queries: &str) -> &str {
    match numbered(parent(queries)) {
        Some((list, _)) if last(list) == "heads" => parent(list),
        _ => parent(queries),
    }
}

/// The block around the attention that has these layers for its `queries`.
fn modules(
    tensors: &[Tensor],
    queries: &[String],
    may_lack_mlp: bool,
    conventions: &mut Conventions,
) -> Result<Modules, LoadError> {
    let attention = attention_of(&queries[0]);
    let block = parent(attention);
    let unknown = || refusal(attention, "attends, but stands in no block that autex knows");
    if block.is_empty() {
        return Err(unknown());
    }
    let is_own = |tensor: &&Tensor| is_within(&tensor.name, block) && tensor.path().1 == "weight";
    let mut weights = Vec::from_iter(tensors.iter().filter(is_own));

    let leaf = last(&queries[0]).to_lowercase();
    let mut attention_input = queries.to_vec();
    for name in SEPARATE.iter().filter(|[query, ..]| *query == leaf).flat_map(|names| &names[1..]) {
        for query in queries {
            let wanted = join(parent(query), name);
            let mut owners = weights.iter().map(|tensor| tensor.path().0);
            let found = owners.find(|module| module.eq_ignore_ascii_case(&wanted));
            attention_input.push(found.ok_or_else(unknown)?.to_owned());
        }
    }
    weights.retain(|tensor| attention_input.iter().all(|module| module != tensor.path().0));

    let (norms, matrices): (Vec<_>, Vec<_>) =
        weights.into_iter().partition(|tensor| tensor.shape.len() == 1);
    let (outputs, mlp): (Vec<_>, Vec<_>) =
        matrices.into_iter().partition(|tensor| is_within(&tensor.name, attention));
    let [output] = outputs[..] else { return Err(unknown()) };
    let width = output.shape.first();
    let mlp = match mlp[..] {
        [] if may_lack_mlp => None,
        [a, b] if a.shape.iter().ne(b.shape.iter().rev()) => return Err(unknown()),
        [a, b] if a.shape == b.shape => Some(in_order([a, b], block, "mlp-order", conventions)?),
        [a, b] if b.shape.first() == width => Some([a, b].map(module_of)),
        [a, b] => Some([b, a].map(module_of)),
        _ => return Err(unknown()),
    };
    let norms = match (&norms[..], &mlp) {
        ([], _) => Vec::new(),
        ([only], None) => vec![module_of(only)],
        (&[a, b], Some(_)) => in_order([a, b], block, "norm-order", conventions)?.into(),
        _ => return Err(unknown()),
    };
    Ok(Modules {
        block: block.into(),
        attention: attention.into(),
        attention_input,
        attention_output: module_of(output),
        heads: (parent(&queries[0]) != attention).then_some(queries.len()),
        mlp,
        norms,
    })
}

fn module_of(tensor: &Tensor) -> String {
    tensor.path().0.to_owned()
}

/// Two modules of one shape in the order of their numbers. If they have none, that is a `question`.
fn in_order(
    pair: [&Tensor; 2],
    block: &str,
    question: &str,
    conventions: &mut Conventions,
) -> Result<[String; 2], LoadError> {
    let mut pair = pair.map(module_of);
    if without_digits(&pair[0]) == without_digits(&pair[1]) {
        pair.sort_by_cached_key(|module| counting_order(module));
        return Ok(pair);
    }
    let option = |pair: [String; 2]| {
        let own = pair.each_ref().map(|module| module.get(block.len() + 1..).unwrap_or_default());
        (own.join(","), pair)
    };
    let [a, b] = pair.clone();
    conventions.choose(question, &[option(pair), option([b, a])])
}
