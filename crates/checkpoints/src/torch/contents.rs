//! Finds the state dicts and modules in whatever a script saved.

use rustc_hash::FxHashSet;

use super::modules::{Layout, Pickled, is_scripted};
use super::pickle::{Id, Pickle};
use super::storage::{Storages, is_matrix, is_tensor};
use crate::LoadError;
use crate::state_dict::{Kind, MAX_TENSORS, Module, StateDict, join};

const MAX_DEPTH: usize = 64;
const MAX_NAME: usize = 128;
/// Objects may share their attributes, so a walk can read more entries than the pickle has.
const MAX_ENTRIES_READ: usize = 1 << 24;

#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub(crate) state_dicts: Vec<StateDict>,
    /// The names of optimiser states, and of tensors outside every state dict, such as a loss.
    pub(crate) beside: Vec<String>,
}

impl Contents {
    pub(super) fn of<'a>(
        pickle: &'a Pickle<'a>,
        storages: Storages<'a>,
    ) -> Result<Self, LoadError> {
        let is_quantised = |(_, name): (&str, &str)| name == "_rebuild_qtensor";
        if pickle.ids().filter_map(|id| pickle.global(id)).any(is_quantised) {
            let cause = "the network is quantised; save it before that, or export it to ONNX";
            return Err(LoadError::Unsupported(cause.into()));
        }
        let (found, seen) = Default::default();
        let mut walk = Walk { pickle, storages, found, seen, entries_read: 0, kept: 0 };
        walk.search(pickle.root, "", 0)?;
        let heads = saved_heads(pickle);
        walk.found.state_dicts.iter_mut().for_each(|state_dict| state_dict.heads = heads);
        Ok(walk.found)
    }
}

/// The number of heads of attention, if the file's settings name one and no other. nanoGPT saves
/// it in its `model_args`.
fn saved_heads(pickle: &Pickle) -> Option<usize> {
    let is_named =
        |key| matches!(pickle.text(key), Some("n_head" | "n_heads" | "nhead" | "num_heads"));
    let entries = pickle.ids().flat_map(|id| pickle.entries(id)).take(MAX_ENTRIES_READ);
    let mut counts =
        entries.filter(|&&[key, _]| is_named(key)).map(|&[_, count]| pickle.size(count));
    let first = counts.next()??;
    counts.all(|count| count == Some(first)).then_some(first)
}

struct Walk<'a> {
    pickle: &'a Pickle<'a>,
    storages: Storages<'a>,
    found: Contents,
    seen: FxHashSet<Id>,
    entries_read: usize,
    kept: usize,
}

impl Walk<'_> {
    fn search(&mut self, id: Id, key: &str, depth: usize) -> Result<(), LoadError> {
        let pickle = self.pickle;
        if !self.enter(id, depth)? {
            return Ok(());
        }
        let mut children = self.children(id)?;
        if let Some(attributes) = pickle.attributes(id).filter(|_| children.is_empty()) {
            children = self.children(attributes)?;
        }
        let has = |wanted: &str| children.iter().any(|(name, _)| name == wanted);
        let mut state_dict = StateDict { key: key.into(), ordered: true, ..StateDict::default() };

        if has("param_groups") {
            self.set_aside(format!("{key} (optimiser state)"));
        } else if has("_modules") || is_scripted(pickle, id) {
            self.module(id, "", None, &mut Layout::Unknown, &mut state_dict, depth)?;
        } else {
            let all_tensors = children.iter().all(|&(_, child)| is_tensor(pickle, child));
            let is_state_dict = children.iter().any(|(name, child)| {
                is_matrix(pickle, *child) && (all_tensors || name.contains("weight"))
            });
            for (name, child) in children {
                if !is_tensor(pickle, child) {
                    self.search(child, &join(key, &name), depth + 1)?;
                } else if is_state_dict {
                    self.keep(child, name, &mut state_dict)?;
                } else {
                    self.set_aside(join(key, &name));
                }
            }
        }
        if state_dict.tensors.iter().any(|tensor| tensor.shape.len() > 1) {
            self.found.state_dicts.push(state_dict);
        } else {
            state_dict.tensors.iter().for_each(|tensor| self.set_aside(join(key, &tensor.name)));
        }
        Ok(())
    }

    /// Adds a module's tensors as `state_dict()` would name them, and a record of each module.
    /// `layout` is that of its input, and becomes that of its output.
    fn module(
        &mut self,
        id: Id,
        name: &str,
        sequence: Option<&str>,
        layout: &mut Layout,
        state_dict: &mut StateDict,
        depth: usize,
    ) -> Result<(), LoadError> {
        let pickle = self.pickle;
        let Some(attributes) = pickle.attributes(id) else { return Ok(()) };
        let mut members = Vec::new();
        for (attribute, value) in self.children(attributes)? {
            if matches!(attribute.as_str(), "_parameters" | "_buffers" | "_modules") {
                members.append(&mut self.children(value)?);
            } else if is_scripted(pickle, id) {
                members.push((attribute, value));
            } else if is_tensor(pickle, value) {
                self.set_aside(join(name, &attribute));
            }
        }
        self.count()?;
        let pickled = Pickled { pickle, id, attributes };
        let kind = match pickled.kind(!members.is_empty(), layout) {
            // Where only code calls a softmax, it is no more than a hint at what the code does.
            Kind::Open { question: "softmax-axis", mut answers } if sequence.is_none() => {
                answers.swap_remove(0).1
            }
            kind => kind,
        };
        let place = state_dict.modules.len();
        let tensors = state_dict.tensors.len();
        state_dict.modules.push(Module {
            name: name.into(),
            kind,
            sequence: sequence.map(Into::into),
        });

        let is_sequence = pickled.torch_class() == Some("Sequential");
        let inner = is_sequence.then(|| sequence.unwrap_or(name));
        for (member, value) in members {
            // A module under two names is one module, but a sequence calls it at both places.
            if is_tensor(pickle, value) {
                self.keep(value, join(name, &member), state_dict)?;
            } else if self.enter(value, depth + 1)? || is_sequence {
                let layout = if is_sequence { &mut *layout } else { &mut Layout::Unknown };
                self.module(value, &join(name, &member), inner, layout, state_dict, depth + 1)?;
            }
        }
        // A step of a sequence that has no weights would otherwise be passed over.
        let own = &mut state_dict.modules[place].kind;
        if *own == Kind::Container && sequence.is_some() && state_dict.tensors.len() == tensors {
            *own = Kind::Unknown(pickled.class());
        }
        Ok(())
    }

    /// The entries of a dictionary or a list that could hold tensors, by name.
    fn children(&mut self, id: Id) -> Result<Vec<(String, Id)>, LoadError> {
        let pickle = self.pickle;
        self.entries_read += pickle.entries(id).len() + pickle.items(id).len();
        if self.entries_read > MAX_ENTRIES_READ {
            return Err(LoadError::Limit("the file has more than 16 million entries".into()));
        }
        let named = pickle.entries(id).iter().map(|&[key, value]| (pickle.text(key), value));
        let listed = pickle.items(id).iter().map(|&value| (None, value));
        let children =
            named.chain(listed).enumerate().filter(|(_, (_, id))| pickle.is_compound(*id));
        let name = |text: &str| text.chars().take(MAX_NAME).collect();
        Ok(children.map(|(at, (key, id))| (key.map_or_else(|| at.to_string(), name), id)).collect())
    }

    /// Whether this is the first visit.
    fn enter(&mut self, id: Id, depth: usize) -> Result<bool, LoadError> {
        if depth > MAX_DEPTH {
            return Err(LoadError::Limit(format!("the file nests more than {MAX_DEPTH} deep")));
        }
        Ok(self.seen.insert(id))
    }

    fn keep(&mut self, id: Id, name: String, state_dict: &mut StateDict) -> Result<(), LoadError> {
        self.count()?;
        state_dict.tensors.push(self.storages.tensor(self.pickle, id, name)?);
        Ok(())
    }

    fn count(&mut self) -> Result<(), LoadError> {
        self.kept += 1;
        StateDict::check_count(self.kept)
    }

    fn set_aside(&mut self, name: String) {
        if self.found.beside.len() < MAX_TENSORS {
            self.found.beside.push(name);
        }
    }
}
