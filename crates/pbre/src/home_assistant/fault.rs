//! Why rules cannot become an automation.

/// Why rules cannot become an automation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportFault {
    /// A column is not named like an entity, and is not mapped to one.
    #[error("{0:?} has no entity")]
    NoEntity(String),
    /// A column is mapped to this text, which is not an entity's id.
    #[error("{0:?} is not an entity id, such as light.desk")]
    NotAnEntity(String),
    /// Home Assistant has no action for a conclusion.
    #[error(
        "no action sets {entity} to {value:?}; rename the value, or map its column to an \
         input_select"
    )]
    NoAction {
        /// The target's entity.
        entity: String,
        /// The conclusion.
        value: String,
    },
    /// A condition asks for a state that its entity never has.
    #[error("{entity} is on or off, and never {value:?}; rename the column's values")]
    NoSuchState {
        /// The input's entity.
        entity: String,
        /// The value in the table.
        value: String,
    },
    /// One entity is both read and set.
    #[error("the rules both read and set {0}, so the automation would trigger itself")]
    ReadsItsTarget(String),
    /// These columns may follow from a target, and not lead to it.
    #[error("{0:?} may be an effect of the decision, on which an automation must not trigger")]
    MayReadItsEffect(Vec<String>),
    /// The paper's rules are not a list.
    #[error(
        "Home Assistant takes the first rule that matches, and the paper's rules do not; export \
         rules of the default method"
    )]
    Unordered,
    /// The file to add to is something else than a list of automations.
    #[error("it is not a list of automations that can be added to ({0}); save to another file")]
    NotAList(String),
}
