//! The two ways in which an acceptor can be wrong.

use autex_automata::Class;

/// One of the two ways in which an acceptor can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mistake {
    /// It accepts a word that it should reject.
    FalseAccept,
    /// It rejects a word that it should accept.
    FalseReject,
}

impl Mistake {
    /// Both.
    pub const ALL: &[Self] = &[Self::FalseAccept, Self::FalseReject];

    /// `false-accept` or `false-reject`.
    pub fn name(self) -> &'static str {
        match self {
            Self::FalseAccept => "false-accept",
            Self::FalseReject => "false-reject",
        }
    }

    /// The class of the words on which it can happen.
    pub(crate) fn right_class(self) -> Class {
        Class::from(self == Self::FalseReject)
    }
}
