//! A proof as data.

use autex_automata::formats::FormatError;
use autex_automata::formats::json::Format;
use autex_automata::{Class, Moore, State};
use serde::{Deserialize, Serialize};

use crate::Claim;
use crate::bounds::Interval;
use crate::digest::Digest;

const FORMAT: Format = Format { name: "autex-certificate", version: 1 };

/// Regions that cover all that a network can reach. It proves nothing until it is
/// [checked](crate::check).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Certificate {
    /// The SHA-256 of the weights and their reading.
    pub network: String,
    /// What it proves.
    pub claim: Claim,
    /// The first holds the start.
    pub regions: Vec<Region>,
    /// The SHA-256 of the claim and the regions as they were found.
    pub checksum: String,
}

/// A box of hidden states that belongs to one state of the claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    /// That state.
    pub state: u32,
    /// The least value of each number of the hidden state.
    pub lower: Vec<f64>,
    /// The greatest value of each.
    pub upper: Vec<f64>,
    /// The words that lead from here into other regions, as a tree in preorder. Each symbol after
    /// which anything is still claimed has a node: the region that holds the image, or `None`
    /// if the word goes on with each symbol in turn.
    pub tree: Vec<Option<u32>>,
}

impl Region {
    /// The longest word in a tree.
    pub const MAX_DEPTH: usize = 128;

    pub(crate) fn new(state: State, bounds: &[Interval], tree: Vec<Option<u32>>) -> Self {
        let (lower, upper) = bounds.iter().map(|it| (it.lower, it.upper)).unzip();
        Self { state: state.0, lower, upper, tree }
    }

    pub(crate) fn bounds(&self) -> impl Iterator<Item = Interval> {
        self.lower.iter().zip(&self.upper).map(|(&lower, &upper)| Interval { lower, upper })
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    network: String,
    checksum: String,
    classes: Vec<Option<Class>>,
    transitions: Vec<Vec<u32>>,
    regions: Vec<Region>,
}

impl Certificate {
    pub(crate) fn new(network: String, claim: Claim, regions: Vec<Region>) -> Self {
        let unsealed = Self { network, claim, regions, checksum: String::new() };
        Self { checksum: unsealed.digest(), ..unsealed }
    }

    /// Reads the text that [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<Self, FormatError> {
        let Stored { network, checksum, classes, transitions, regions } = FORMAT.read(text)?;
        let symbols = transitions.first().map_or(0, Vec::len);
        if transitions.iter().any(|row| row.len() != symbols) {
            return Err(FormatError::new("the rows of `transitions` differ in length"));
        }
        let targets = transitions.into_iter().flatten().map(State).collect();
        let machine = Moore::from_table(symbols, targets, classes).map_err(FormatError::new)?;
        Ok(Self { network, claim: Claim::new(&machine), regions, checksum })
    }

    /// The text of a file.
    pub fn to_json(&self) -> Result<String, FormatError> {
        let Self { network, claim, regions, checksum } = self.clone();
        let (machine, states) = (claim.machine(), State::all(claim.machine().states()));
        let row = |state| machine.successors(state).iter().map(|target| target.0).collect();
        let classes = states.clone().map(|state| machine.output(state)).collect();
        let transitions = states.map(row).collect();
        FORMAT.write(&Stored { network, checksum, classes, transitions, regions })
    }

    /// What [`checksum`](Self::checksum) should be.
    pub(crate) fn digest(&self) -> String {
        let (mut digest, machine) = (Digest::default(), self.claim.machine());
        for state in State::all(machine.states()) {
            digest.optional(machine.output(state).map(u64::from));
            digest.numbers(machine.successors(state).iter().map(|target| target.0.into()));
        }
        for Region { state, lower, upper, tree } in &self.regions {
            digest.numbers([u64::from(*state)]);
            // Adding zero makes −0 into 0, which other writers of JSON may do too.
            digest.numbers(lower.iter().chain(upper).map(|bound| (bound + 0.0).to_bits()));
            digest.numbers(tree.iter().map(|node| node.map_or(u64::MAX, u64::from)));
        }
        digest.finish()
    }
}
