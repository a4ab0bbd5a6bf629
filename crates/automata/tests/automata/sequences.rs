//! Access, terminating and return sequences, against the accepted words themselves.

use autex_automata::spa::{Procedure, Sequences, Spa};

use crate::all_words;
use crate::spa::{PALINDROMES, random};

#[test]
fn a_witness_is_a_shortest_accepted_word_that_runs_its_procedure() {
    let words = all_words(5, 6);
    for system in (0..60).map(random) {
        let (signature, sequences) = (system.signature(), system.sequences().unwrap());
        let accepted: Vec<_> = words.iter().filter(|word| system.accepts(word)).collect();
        for procedure in signature.procedures() {
            let runs = |word: &[_]| {
                signature.invocations(word).unwrap().iter().any(|it| it.procedure == procedure)
            };
            let witness = sequences.witness(procedure);
            assert!(witness.iter().all(|word| system.accepts(word) && runs(word)));
            let shortest = accepted.iter().find(|word| runs(word)).map(|word| word.len());
            assert_eq!(witness.map(|word| word.len()).filter(|&length| length <= 6), shortest);
        }
    }
}

#[test]
fn an_invocation_has_its_body_and_its_projection() {
    let (alphabet, system) = Spa::from_json(PALINDROMES).unwrap();
    let invocations = system.signature().invocations(&alphabet.parse("FaFGRRaR").unwrap()).unwrap();
    let found: Vec<_> = (invocations.iter())
        .map(|it| (it.procedure.index(), it.body.clone(), alphabet.format(&it.projection)))
        .collect();
    assert_eq!(found, [(1, 4..4, "".into()), (0, 3..5, "G".into()), (0, 1..7, "aFa".into())]);
}

#[test]
fn a_sequence_gives_way_only_to_a_shorter_one() {
    let (alphabet, system) = Spa::from_json(PALINDROMES).unwrap();
    let signature = system.signature();
    let mut sequences = Sequences::new(signature.clone());
    let inner = signature.procedures().last().unwrap();
    for (word, start, [access, run, rest]) in [
        ("FabGccRabR", "abGccRab", ["FabG", "cc", "RabR"]),
        ("FbaGabRbaR", "abGccRab", ["FabG", "cc", "RabR"]),
        ("FaGaaaRabR", "aGccRab", ["FaG", "cc", "RabR"]),
        ("FGaRbR", "GaRb", ["FG", "a", "RbR"]),
        ("FbGcRR", "GaRb", ["FG", "a", "RbR"]),
        ("FFRFGcRRR", "", ["FG", "a", "RR"]),
        ("FGRbR", "", ["FG", "", "RR"]),
    ] {
        sequences.shorten(&signature.invocations(&alphabet.parse(word).unwrap()).unwrap());
        let ((before, after), body) =
            sequences.context(inner).zip(sequences.terminating(inner)).unwrap();
        assert_eq!([before, body, after].map(|part| alphabet.format(part)), [access, run, rest]);
        assert_eq!(alphabet.format(sequences.terminating(Procedure::START).unwrap()), start);
    }
}
