//! Whether a certificate holds for a model, and on which runtimes.

use autex_automata::Deadline;
use autex_models::Model;

use crate::bounds::{NetworkBounds, Runtimes};
use crate::check::check_regions;
use crate::digest::Digest;
use crate::search::{grown, threads};
use crate::{Certificate, Flaw, VerifyError};

/// The runtimes that any proof of `model` must cover. PyTorch and TensorFlow keep their activations
/// in range, but ONNX Runtime does not.
pub(crate) fn required_runtimes(model: &Model) -> Runtimes {
    match model.weights().is_none_or(|weights| weights.is_from_onnx) {
        true => Runtimes::All,
        false => Runtimes::InRange,
    }
}

/// Succeeds only if `model` gives every non-empty word the class that the certificate claims, and
/// returns the runtimes for which that was shown. For an ONNX file it must be all.
///
/// # Errors
///
/// [`VerifyError::Rejected`] if the certificate does not show that, and [`VerifyError::Model`] once
/// `deadline` has passed.
pub fn check(
    model: &Model,
    certificate: &Certificate,
    deadline: &Deadline,
) -> Result<Runtimes, VerifyError> {
    let required = required_runtimes(model);
    let bounds = NetworkBounds::of(model, required)?;
    if Digest::of_network(model)? != certificate.network || !certificate.claim.fits(model) {
        return Err(Flaw::OtherNetwork.into());
    }
    let threads = threads(model)?;
    // A proof stands without its checksum, but an altered file should not pass for the original.
    if certificate.checksum != certificate.digest() {
        threads.install(|| {
            check_regions(&bounds, &certificate.claim, &certificate.regions, deadline)
        })?;
        return Err(Flaw::Changed.into());
    }
    threads.install(|| check_with_room(&bounds, certificate, deadline))?;
    Ok(widest_runtimes(model, certificate, deadline))
}

/// The most runtimes for which `certificate` is shown to hold, given that it holds for those that
/// are required. The proof is complete, so whatever ends this attempt is no error.
pub(crate) fn widest_runtimes(
    model: &Model,
    certificate: &Certificate,
    deadline: &Deadline,
) -> Runtimes {
    let holds = |bounds| {
        let check = || check_with_room(&bounds, certificate, deadline).is_ok();
        threads(model).is_ok_and(|threads| threads.install(check))
    };
    let holds_for_all = required_runtimes(model) == Runtimes::All
        || NetworkBounds::of(model, Runtimes::All).is_ok_and(holds);
    if holds_for_all { Runtimes::All } else { Runtimes::InRange }
}

/// Regions that were found with tighter bounds than `bounds` often lack only a little room. They are
/// then grown, and checked like any others.
fn check_with_room(
    bounds: &NetworkBounds,
    Certificate { claim, regions, .. }: &Certificate,
    deadline: &Deadline,
) -> Result<(), VerifyError> {
    match check_regions(bounds, claim, regions, deadline) {
        Err(VerifyError::Rejected(flaw @ (Flaw::Start | Flaw::NotClosed(_)))) => {
            let regions = grown(bounds, claim, regions, deadline)?.ok_or(flaw)?;
            check_regions(bounds, claim, &regions, deadline)
        }
        verdict => verdict,
    }
}
