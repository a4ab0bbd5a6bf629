//! A proof for words of every length: from a user's specification to a claim, and back.

mod checked;
mod report;

use std::time::Instant;

use autex_automata::{Automaton, BlackBox, Deadline, Machine};
use autex_learners::Stop;
use autex_models::Model;
use autex_search::{ExtractError, ExtractOptions, Kind};

use crate::audit::{Finding, Monitor, Violation, shrink_all};
use crate::bounds::{NetworkBounds, Runtimes};
use crate::coverage::{required_runtimes, widest_runtimes};
use crate::specification::{Mismatch, Specification};
use crate::{
    AuditError, AuditOptions, Certificate, Claim, ClaimConfig, ClaimOutcome, Flaw, Mistake,
    Provisos, VerifyError,
};
pub use checked::CertificateCheck;
pub use report::{Proof, ProofVerdict};

/// The shares of the remaining time for an extraction, and then for one round of an audit.
const EXTRACTION_SHARE: f64 = 0.4;
const AUDIT_SHARE: f64 = 0.2;

/// What to prove, and how long to try.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProveOptions {
    /// The one mistake to rule out; by default both.
    pub only: Option<Mistake>,
    /// A DFA of the words that count; by default all do.
    pub within: Option<Automaton>,
    /// The seed of all random choices.
    pub seed: u64,
    /// When to stop. Without one, a search that gets nowhere ends after some minutes or hours.
    pub deadline: Deadline,
}

/// Why no proof could be sought, or a certificate was not accepted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProveError {
    /// The specification has a stack or weights.
    #[error("a proof needs a DFA, a Moore or Mealy machine, or a regular expression; found: {0}")]
    NotFinite(&'static str),
    /// The specification does not fit the model.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    /// The audit that comes first has failed.
    #[error(transparent)]
    Audit(#[from] AuditError),
    /// No automaton could be extracted.
    #[error(transparent)]
    Extract(#[from] ExtractError),
    /// Proofs do not cover the model, or the certificate is rejected.
    #[error(transparent)]
    Verify(#[from] VerifyError),
}

/// Proves or refutes that `model` follows `specification` on all non-empty words. Without one, it
/// takes the automaton that it extracts. See the [crate's example](crate).
///
/// # Errors
///
/// If proofs do not cover the model or the specification, or the two do not fit each other.
pub fn prove(
    model: &mut Model,
    specification: Option<&Automaton>,
    options: &ProveOptions,
) -> Result<Proof, ProveError> {
    let began = Instant::now();
    let required = required_runtimes(model);
    NetworkBounds::of(model, required).map_err(VerifyError::from)?;
    let is_extracted = specification.is_none();
    let specification = specification.cloned().map_or_else(|| extracted(model, options), Ok)?;
    let (target, claim) = claim(model, &specification, options)?;
    model.set_deadline(&Deadline::default());
    let mut proof = Proof {
        verdict: ProofVerdict::Undecided,
        alphabet: model.alphabet().clone(),
        is_extracted,
        provisos: Provisos::new(model, options.only, options.within.as_ref()),
        certificate: None,
        runtimes: required,
        violation: None,
        verified_length: 0,
        bounded_length: 0,
        obstacle: None,
        doubtful: None,
        overflow: None,
        empty_word: Monitor::new(model, &target, 0, 0).empty_word().map_err(VerifyError::from)?,
        stop: Stop::Converged,
        elapsed: began.elapsed(),
        specification,
    };

    let ProveOptions { only, within, seed, deadline } = options.clone();
    let quick = deadline.share(AUDIT_SHARE);
    let quick = AuditOptions { only, within, seed, deadline: quick, ..AuditOptions::quick() };
    proof.violation = match crate::audit(model, &proof.specification, &quick) {
        Ok(found) => found.shortest().cloned(),
        Err(AuditError::NoVerdict(_) | AuditError::NothingCounts(_)) => None,
        Err(fault) => return Err(fault.into()),
    };
    if proof.violation.is_none() {
        let finding =
            |word: Vec<_>, network| Finding { expected: target.class(&word), word, network };
        let config = ClaimConfig { seed, deadline, ..ClaimConfig::default() };
        match crate::search::prove(model, &claim, required, &config)? {
            ClaimOutcome::Proved(certificate) => {
                proof.runtimes = widest_runtimes(model, &certificate, &config.deadline);
                proof.certificate = Some(certificate);
            }
            ClaimOutcome::Refuted(word, class) => {
                proof.violation =
                    Some(shrunk(model, &target, finding(word, class), &quick, &config.deadline));
            }
            ClaimOutcome::Undecided(partial) => {
                proof.verified_length = partial.enumerated.max(partial.bounded);
                proof.bounded_length = partial.bounded;
                proof.obstacle = partial.obstacle;
                proof.doubtful =
                    partial.doubtful.map(|(word, class)| finding(word, class).named(&target));
                proof.overflow = partial.overflow;
                proof.stop = partial.stop.map_or(Stop::Converged, Stop::from);
            }
        }
    }
    proof.verdict = match (&proof.certificate, &proof.violation) {
        (Some(_), _) => ProofVerdict::Proved,
        (_, Some(_)) => ProofVerdict::Refuted,
        _ => ProofVerdict::Undecided,
    };
    // A counterexample is the network's own answer, so only the empty word is left out of it.
    proof.provisos.gaps = match proof.verdict {
        ProofVerdict::Refuted => vec!["the empty word".into()],
        _ => gaps(proof.runtimes),
    };
    proof.elapsed = began.elapsed();
    Ok(proof)
}

/// Succeeds only if `certificate` proves its claim of `model`. With a `specification`, that claim
/// must be the one that [`prove`] makes of it and of `options`.
///
/// # Errors
///
/// [`VerifyError::Rejected`] says what is wrong with the certificate.
pub fn check_certificate(
    model: &Model,
    certificate: &Certificate,
    specification: Option<&Automaton>,
    options: &ProveOptions,
) -> Result<CertificateCheck, ProveError> {
    if let Some(specification) = specification
        && claim(model, specification, options)?.1 != certificate.claim
    {
        return Err(VerifyError::from(Flaw::OtherClaim).into());
    }
    let runtimes = crate::check(model, certificate, &options.deadline)?;

    // Without a specification, only the certificate can tell which words it leaves out.
    let claimed = certificate.claim.machine().map(|class| class.is_some()).minimise();
    let claimed = Automaton::new(model.alphabet().clone(), Machine::Dfa(claimed)).ok();
    let mut provisos = match specification {
        Some(_) => Provisos::new(model, options.only, options.within.as_ref()),
        None => {
            Provisos::new(model, None, claimed.filter(|_| !certificate.claim.is_total()).as_ref())
        }
    };
    provisos.gaps = gaps(runtimes);
    Ok(CertificateCheck {
        states: certificate.claim.machine().states(),
        regions: certificate.regions.len(),
        covers_all_words: certificate.claim.is_total(),
        is_specified: specification.is_some(),
        runtimes,
        provisos,
    })
}

/// A confirmed `finding`, shrunk as an audit with `options` would, as far as `deadline` allows.
fn shrunk(
    model: &mut Model,
    specification: &Specification,
    finding: Finding,
    options: &AuditOptions,
    deadline: &Deadline,
) -> Violation {
    let mut monitor = Monitor::new(model, specification, finding.word.len(), 0);
    monitor.set_deadline(deadline);
    let mut findings = vec![finding];
    // If either step is cut short, the violation stands as it was.
    let _ = shrink_all(&mut monitor, &mut findings, options.config.shrinking_effort);
    let mut violation = findings.swap_remove(0).named(specification);
    let _ = monitor.trace(&mut violation);
    violation
}

/// What bounds for these `runtimes` say nothing of.
fn gaps(runtimes: Runtimes) -> Vec<String> {
    let mut gaps = vec!["the empty word".into(), "16-bit, TF32 or quantised arithmetic".into()];
    if runtimes == Runtimes::InRange {
        gaps.push("an export to ONNX Runtime, whose tanh and sigmoid can exceed 1".into());
    }
    gaps
}

fn extracted(model: &mut Model, options: &ProveOptions) -> Result<Automaton, ProveError> {
    let kind = Some(if model.classes() > 2 { Kind::Moore } else { Kind::Dfa });
    let mut extraction = ExtractOptions::default();
    extraction.kind = kind;
    extraction.seed = options.seed;
    extraction.deadline = options.deadline.share(EXTRACTION_SHARE);
    Ok(autex_search::extract(model, &extraction)?.automaton)
}

fn claim(
    model: &Model,
    specification: &Automaton,
    options: &ProveOptions,
) -> Result<(Specification, Claim), ProveError> {
    if !matches!(
        specification.machine(),
        Machine::Dfa(_) | Machine::Moore(_) | Machine::Mealy(_) | Machine::Pdfa(_)
    ) {
        return Err(ProveError::NotFinite(specification.noun()));
    }
    let target = Specification::new(specification, model.alphabet(), model.classes())?;
    let target = target.limited(options.only, options.within.as_ref(), model.alphabet())?;
    let claim = Claim::new(&target.required()?);
    Ok((target, claim))
}
