//! The Q-networks of the light services.

use anyhow::{Result, ensure};
use autex_checkpoints::RowModel;
use serde::Serialize;

use crate::smart_home::{Service, Setting, Situation};

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Controller {
    pub(crate) service: Service,
    pub(crate) seed: u64,
    pub(crate) is_kept: bool,
}

impl Controller {
    pub(crate) fn name(&self) -> String {
        let name = format!("light-v{}-dqn", self.service as usize + 1);
        if self.is_kept { name } else { format!("{name}-{}", self.seed) }
    }

    /// What `model` sets in each of `situations`.
    pub(crate) fn settings(
        &self,
        model: &mut RowModel,
        situations: &[Situation],
    ) -> Result<Vec<Setting>> {
        ensure!(model.outputs() == Setting::Q_VALUES, "{} is no light service", self.name());
        let rows: Vec<f32> = situations.iter().flat_map(|&now| self.service.inputs(now)).collect();
        Ok(model.run(&rows)?.as_chunks().0.iter().map(Setting::greedy).collect())
    }

    pub(super) fn training_cost(&self) -> f64 {
        if self.service == Service::V3 { 120.0 } else { 25.0 }
    }
}
