//! The checker rejects whatever is no proof.

use autex_automata::{Deadline, Moore};
use autex_models::Model;
use autex_verify::{
    Certificate, Claim, ClaimConfig, ClaimOutcome, Flaw, Runtimes, VerifyError, check, prove_claim,
};

use crate::networks::{accepts_everything, fixture, one_unit, path};

/// Its state stays from 0 to 2.
fn leaky(recurrent: f32, limit: f32) -> Model {
    one_unit(&[[1.0, 0.0, recurrent]], Some("relu"), limit)
}

fn certificate() -> Certificate {
    match prove_claim(
        &mut leaky(0.5, 3.0),
        &accepts_everything(),
        Runtimes::All,
        &ClaimConfig::default(),
    )
    .unwrap()
    {
        ClaimOutcome::Proved(certificate) => certificate,
        other => panic!("{other:?}"),
    }
}

fn flaw(model: &Model, certificate: &Certificate) -> Option<Flaw> {
    match check(model, certificate, &Deadline::default()) {
        Ok(_) => None,
        Err(VerifyError::Rejected(flaw)) => Some(flaw),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn a_certificate_holds_for_its_own_weights_and_reading_alone() {
    let certificate = Certificate::from_json(&certificate().to_json().unwrap()).unwrap();
    assert_eq!(flaw(&leaky(0.5, 3.0), &certificate), None);
    let mut stricter = leaky(0.5, 3.0);
    stricter.set_threshold(0.1);
    let as_tanh = one_unit(&[[1.0, 0.0, 0.5]], Some("tanh"), 3.0);
    for other in [leaky(0.5_f32.next_up(), 3.0), leaky(0.5, 3.1), stricter, as_tanh] {
        assert_eq!(flaw(&other, &certificate), Some(Flaw::OtherNetwork));
    }
}

#[test]
fn each_change_is_rejected_for_its_own_reason() {
    let (model, original) = (leaky(0.5, 3.0), certificate());
    let after = |change: &dyn Fn(&mut Certificate)| {
        let mut changed = original.clone();
        change(&mut changed);
        flaw(&model, &changed).unwrap()
    };
    assert_eq!(after(&|it| it.regions[1].upper[0] = 1.5), Flaw::NotClosed(1));
    assert_eq!(after(&|it| it.regions[1].upper[0] = 5.0), Flaw::WrongClass(1));
    assert_eq!(after(&|it| it.regions[1].upper[0] = 3.0), Flaw::Changed);
    assert_eq!(after(&|it| it.regions[1].upper[0] = f64::NAN), Flaw::Malformed(1));
    assert_eq!(after(&|it| it.regions[1].lower.clear()), Flaw::Malformed(1));
    assert_eq!(after(&|it| it.regions[1].state = 9), Flaw::Malformed(1));
    assert_eq!(after(&|it| it.regions[1].tree.truncate(1)), Flaw::Malformed(1));
    assert_eq!(after(&|it| it.regions[1].tree = vec![None; 1000]), Flaw::Malformed(1));
    assert_eq!(after(&|it| it.regions[1].tree[0] = Some(99)), Flaw::NotClosed(1));
    assert_eq!(
        after(&|it| (it.regions[0].lower, it.regions[0].upper) = (vec![1.0], vec![1.0])),
        Flaw::Start
    );
    assert_eq!(after(&|it| it.regions.clear()), Flaw::Start);
    assert_eq!(
        after(&|it| it.claim = Claim::new(&Moore::constant(2, Some(0)))),
        Flaw::WrongClass(0)
    );
}

#[test]
fn the_first_version_of_the_format_still_holds() {
    let text = std::fs::read_to_string(path("formats/certificate.json")).unwrap();
    let ((model, claim), certificate) =
        (fixture("tomita2-gru"), Certificate::from_json(&text).unwrap());
    assert_eq!((flaw(&model, &certificate), certificate.claim), (None, claim));
}
