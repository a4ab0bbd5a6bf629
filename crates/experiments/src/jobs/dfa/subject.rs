//! The network under extraction, and the samples that results are measured on.

use anyhow::Result;
use autex::model::Model;
use autex_automata::{Dfa, Symbol, Words};
use autex_words::Sampler;

use crate::jobs::{Budget, Context, Figures, figures};
use crate::languages::{Definition, Language};
use crate::networks::{Recurrent, Set};

/// The lengths of the uniform samples in Table 1.
const LENGTHS: [usize; 4] = [10, 50, 100, 1000];

pub(super) struct Subject<'a> {
    pub(super) network: &'a Recurrent,
    pub(super) definition: Definition,
    pub(super) budget: Budget,
    pub(super) context: &'a Context<'a>,
}

/// Words, and whether the network accepts each.
pub(super) struct Sample {
    words: Words,
    verdicts: Vec<bool>,
}

impl<'a> Subject<'a> {
    pub(super) fn new(
        network: &'a Recurrent,
        budget: Budget,
        context: &'a Context<'a>,
    ) -> Result<Self> {
        Ok(Self {
            network,
            definition: network.language.define(context.fixtures)?,
            budget,
            context,
        })
    }

    pub(super) fn symbols(&self) -> usize {
        self.definition.alphabet().len()
    }

    /// The network as an acceptor.
    pub(super) fn model(&self) -> Result<Model> {
        self.context.model(&self.definition, self.threshold())
    }

    /// That of §8.1, for a language model.
    fn threshold(&self) -> Option<f64> {
        match self.network.language {
            Language::AnBn => Some(0.1),
            Language::Dyck => Some(0.01),
            _ => None,
        }
    }

    /// Whether it is one of the small regular languages of §7.4.
    pub(super) fn is_small_and_regular(&self) -> bool {
        self.definition.dfa().is_some() && self.network.language != Language::Email
    }

    /// §7.3: an accepted and a rejected word. The paper's address is not in its own language.
    pub(super) fn starting_words(&self) -> Result<Words> {
        let texts: &[&str] = match self.network.language {
            Language::Parentheses => &["", ")"],
            Language::Email => &["a@b.com", ""],
            Language::AnBn => &["ab", "b"],
            Language::Dyck => &["()", ")"],
            _ => &[],
        };
        texts.iter().map(|text| Ok(self.definition.alphabet().parse(text)?)).collect()
    }

    pub(super) fn words(&self, set: Set) -> Result<Words> {
        self.network.words(&self.definition, set, self.budget.share())
    }

    pub(super) fn sample(&self, words: Words) -> Result<Sample> {
        Ok(Sample {
            verdicts: self.context.verdicts(&self.definition, self.threshold(), &words)?,
            words,
        })
    }

    /// The agreement of `machine` with the network on each sample, and the share that it covers.
    pub(super) fn measure(&self, machine: impl Fn(&[Symbol]) -> Option<bool>) -> Result<Figures> {
        let mut samples = vec![("training".to_owned(), self.words(Set::Training)?)];
        for length in LENGTHS.into_iter().filter(|_| self.is_small_and_regular()) {
            let mut sampler = Sampler::new(self.symbols(), length as u64);
            samples.push((length.to_string(), sampler.random(self.budget.words, length..=length)));
        }
        let mut figures = Figures::new();
        for (name, words) in samples {
            let (accuracy, coverage) = self.sample(words)?.agreement(&machine);
            figures.insert(format!("accuracy_{name}"), accuracy.into());
            figures.insert(format!("coverage_{name}"), coverage.into());
        }
        let test = self.sample(self.words(Set::Test)?)?;
        let (accuracy, _) = test.agreement(|word| Some(self.definition.accepts(word)));
        figures.insert("network_accuracy".into(), accuracy.into());
        Ok(figures)
    }

    /// As [`measure`](Self::measure), with the size and how `dfa` compares with the language.
    pub(super) fn measure_dfa(&self, dfa: &Dfa) -> Result<Figures> {
        let dfa = dfa.minimise();
        let difference = self.definition.dfa().map(|target| target.difference(&dfa)).transpose()?;
        let mut figures = figures!({
            "states": dfa.states(),
            "is_target": difference.map(|word| word.is_none()),
            "accepts_nothing": dfa == Dfa::constant(dfa.symbols(), false),
        });
        figures.extend(self.measure(|word| Some(dfa.accepts(word)))?);
        figures.retain(|name, _| !name.starts_with("coverage"));
        Ok(figures)
    }
}

impl Sample {
    /// The share of the covered words on which `machine` agrees, if any is covered, and the share
    /// that is covered.
    pub(super) fn agreement(
        &self,
        machine: impl Fn(&[Symbol]) -> Option<bool>,
    ) -> (Option<f64>, f64) {
        let compare = |(word, &verdict)| machine(word).map(|accepts| accepts == verdict);
        let covered: Vec<bool> =
            self.words.iter().zip(&self.verdicts).filter_map(compare).collect();
        let agreeing = covered.iter().filter(|&&agrees| agrees).count() as f64;
        let accuracy = (!covered.is_empty()).then(|| agreeing / covered.len() as f64);
        (accuracy, covered.len() as f64 / self.words.len().max(1) as f64)
    }
}
