//! The experiments of the four papers behind autex: their [`languages`], the [`smart_home`], and
//! each table as a list of independent jobs.
//!
//! ```
//! use autex_experiments::{Folders, Plan, Profile, Status};
//!
//! let scratch = tempfile::tempdir()?;
//! let mut folders = Folders::within(scratch.path(), Profile::Smoke);
//! folders.fixtures = "../../fixtures".into();
//!
//! let plan = Plan::new(Profile::Smoke.into(), folders, &[])?.only(&["palindromes".into()])?;
//! for job in plan.jobs()? {
//!     assert_eq!(plan.run(&job.key, Default::default())?.status, Status::Done);
//! }
//! assert!(plan.report()?.markdown.contains("TTT"));
//! # Ok::<(), anyhow::Error>(())
//! ```

mod digest;
mod jobs;
pub mod languages;
mod networks;
mod report;
mod run;
pub mod smart_home;
mod tables;

pub use jobs::Limit;
pub use report::Page;
pub use run::{Attempt, Folders, Listed, Plan, Record, Status};
pub use tables::{Profile, Protocol};
