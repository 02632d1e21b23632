//! The large inputs of a search: generated at the maximum size, or derived from small inputs that passed.

use std::mem;
use std::time::Instant;

use common::InputFamily;
use harness::problem::Size;
use harness::workers::Workers;

use super::Search;
use crate::error::{Error, Result};
use crate::provision::{InputId, InputSource};

impl<W: Send> Search<'_, '_, W> {
    /// Runs the largest input of each style, and small inputs that are tiled to the maximum size.
    pub(super) fn run_large_inputs(&mut self, deadline: Instant, workers: &mut Workers<W>) -> Result<()> {
        let config = &self.config.search;
        let parents = self.scheduler.archive.list_shortest_inputs();
        self.provider.source.parents = parents.into_iter().take(config.max_tiled_inputs).map(Vec::from).collect();
        let parent_count = self.provider.source.parents.len();
        let max_inputs = (0..config.max_input_styles).filter(|&style| config.shard.contains(style)).flat_map(|style| {
            let deadline = (style >= config.essential_styles).then_some(deadline);
            // The first two styles are the most effective, so they precede the variants.
            let variant = match style.checked_sub(2) {
                Some(index) if index < parent_count as u64 => Some((InputFamily::Tiled, index)),
                _ => (style == 1).then_some((InputFamily::MaxScalars, 0)),
            };
            let variant =
                variant.map(|(family, index)| InputId::Variant { family, index, parent_index: index as usize });
            [InputId::Max(style), InputId::MaxForOracle(style)].into_iter().chain(variant).map(move |id| (id, deadline))
        });
        let generator = self.provider.source.generator;
        let iter_adversarial = |is_large| {
            let styles = generator.map_or(Vec::new(), |generator| generator.list_adversarial_styles(is_large));
            styles.into_iter().filter(|&style| config.shard.contains(style)).map(|style| (InputId::Max(style), None))
        };
        // An oracle that has timed out on a large input gets no more inputs above its size limit.
        self.run_inputs(iter_adversarial(false), workers)?;
        self.run_inputs(max_inputs, workers)?;
        self.run_inputs(iter_adversarial(true), workers)
    }

    /// If a validator rejected the large inputs, grows the longest valid input by mutation. Fails if that stays tiny.
    pub(super) fn grow_valid_inputs(&mut self, deadline: Instant, workers: &mut Workers<W>) -> Result<()> {
        let (config, InputSource { executor, generator, .. }) = (&self.config.search, &self.provider.source);
        let is_needed = self.state.has_rejected_max_input && self.state.result.failures.is_empty();
        let max_input =
            generator.filter(|_| is_needed).and_then(|source| source.generate_max_input(0, Size::UNLIMITED));
        let (Some(max_input), domain) = (max_input, executor.domain()) else { return Ok(()) };
        let (max_size, mut size) = (domain.measure_size(&max_input.bytes), Size::default());
        let (mut indices, mut failure_count) = (0.., 0);
        while self.state.result.failures.is_empty() {
            let longest_inputs =
                self.state.longest_cases.get_mut().unwrap().iter().flatten().map(|case| &case.test.input);
            let Some(parent) = longest_inputs.max_by_key(|input| input.len()) else { break };
            let old_size = mem::replace(&mut size, domain.measure_size(parent));
            failure_count =
                if size.value_count > old_size.value_count { 0 } else { failure_count + config.growth_batch_size };
            let is_tiny = size.is_tiny_for(max_size);
            if is_tiny && failure_count >= config.max_growth_failures {
                return Err(Error::OnlyTinyInputs { size_description: domain.describe_size(parent) });
            }
            let is_finished = size.value_count >= max_size.value_count / 2 || Instant::now() >= deadline;
            if !is_tiny && (is_finished || failure_count >= config.max_growth_failures) {
                break;
            }
            self.provider.source.parents = vec![parent.clone()];
            let schedule_input =
                |index| (InputId::Variant { family: InputFamily::Grown, index, parent_index: 0 }, None);
            self.run_inputs(indices.by_ref().take(config.growth_batch_size).map(schedule_input), workers)?;
        }
        Ok(())
    }
}
