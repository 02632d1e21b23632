//! Chooses the rounds of each batch of a search. Only the results of earlier batches affect the choice, so it does not
//! depend on the worker count.

use common::InputFamily;
use harness::problem::cases::Shard;

use super::archive::{AnswerClass, Archive};
use crate::config::SchedulerConfig;
use crate::provision::{InputId, InputSource};

pub struct Scheduler<'a> {
    config: &'a SchedulerConfig,
    shard: Shard,
    families: Vec<FamilyState>,
    pub archive: Archive,
}

#[derive(Default)]
struct FamilyState {
    round_count: u64,
    /// The number of rounds that the family is owed, in smooth weighted round-robin.
    credit: f64,
    /// The number of rounds and their total novelty, which both decay with each batch.
    recent_rounds: f64,
    recent_novelty: f64,
    /// The rounds on which the solution or the oracle was slow.
    slow_count: u32,
    /// The rounds without an input since the last input.
    skip_streak: usize,
}

/// What one round contributed.
#[derive(Clone, Copy)]
pub enum Feedback<'a> {
    Passed {
        input: &'a [u8],
        class: AnswerClass,
        is_slow: bool,
    },
    /// The solution or the oracle did not finish.
    Unfinished,
    /// A duplicate or an invalid input.
    Discarded,
    Skipped,
}

impl<'a> Scheduler<'a> {
    /// Without `has_families`, the batches are the generator's rounds in order.
    pub fn new(config: &'a SchedulerConfig, shard: Shard, has_families: bool) -> Self {
        let family_count = if has_families { config.weights.len() } else { 1 };
        let families = (0..family_count).map(|_| FamilyState::default()).collect();
        Self { config, shard, families, archive: Archive::default() }
    }

    /// Replaces the parents of `source` with those of the batch.
    pub fn plan_batch<W>(&mut self, round_count: usize, source: &mut InputSource<W>) -> Vec<InputId> {
        let (weights, seed_inputs) = (self.compute_weights(), &source.corpus.seed_inputs);
        let mut indices: Vec<_> = self.families.iter().map(|state| state.round_count).collect();
        source.parents.clear();
        let plan_round = |_| {
            self.families.iter_mut().zip(&weights).for_each(|(state, weight)| state.credit += weight);
            let states = self.families.iter_mut().enumerate();
            let (family_index, state) =
                states.max_by(|a, b| a.1.credit.total_cmp(&b.1.credit)).expect("`Mixed` exists");
            state.credit -= weights.iter().sum::<f64>();
            let (family, count) = (self.config.weights[family_index].0, indices[family_index]);
            let index = count * self.shard.count + self.shard.number - 1;
            indices[family_index] += 1;
            let parent = match family {
                InputFamily::Mixed => return InputId::Round(index),
                InputFamily::Mutant if count.is_multiple_of(self.config.seed_interval) && !seed_inputs.is_empty() => {
                    Some(&seed_inputs[(count / self.config.seed_interval) as usize % seed_inputs.len()][..])
                }
                InputFamily::Mutant => self.archive.select_parent(),
                _ => None,
            };
            source.parents.push(parent.unwrap_or_default().to_vec());
            InputId::Variant { family, index, parent_index: source.parents.len() - 1 }
        };
        (0..round_count).map(plan_round).collect()
    }

    /// Scales each configured weight by the family's recent novelty per round, relative to the mean.
    fn compute_weights(&mut self) -> Vec<f64> {
        let SchedulerConfig { weights, decay, max_weight_ratio, max_skip_streak, .. } = *self.config;
        let compute_rate = |novelty: f64, round_count: f64| (novelty + 0.1) / (round_count + 1.0);
        let total_novelty = self.families.iter().map(|state| state.recent_novelty).sum();
        let mean_rate = compute_rate(total_novelty, self.families.iter().map(|state| state.recent_rounds).sum());
        let compute_weight = |(state, &(family, weight)): (&mut FamilyState, &(InputFamily, f64))| {
            let ratio = compute_rate(state.recent_novelty, state.recent_rounds) / mean_rate;
            (state.recent_novelty, state.recent_rounds) = (state.recent_novelty * decay, state.recent_rounds * decay);
            match family {
                InputFamily::Ordering if state.skip_streak >= max_skip_streak => 0.0,
                InputFamily::Ordering | InputFamily::Mixed => weight,
                _ => weight * ratio.clamp(1.0 / max_weight_ratio, max_weight_ratio) / f64::from(1 + state.slow_count),
            }
        };
        self.families.iter_mut().zip(weights).map(compute_weight).collect()
    }

    /// Returns whether `id` is a round, as opposed to a case or a large input.
    pub fn record_feedback(&mut self, id: InputId, feedback: Feedback) -> bool {
        let novelty = match feedback {
            Feedback::Passed { input, class, is_slow: false }
                if self.families.len() > 1 && input.len() <= self.config.max_parent_bytes =>
            {
                self.archive.add_input(input, class)
            }
            _ => 0.0,
        };
        let family = match id {
            InputId::Round(_) => InputFamily::Mixed,
            InputId::Variant { family, .. } => family,
            _ => return false,
        };
        let Some(index) = self.config.weights.iter().position(|(other, _)| *other == family) else { return false };
        let state = &mut self.families[index];
        state.round_count += 1;
        state.recent_rounds += 1.0;
        state.recent_novelty += novelty;
        state.slow_count +=
            u32::from(matches!(feedback, Feedback::Unfinished | Feedback::Passed { is_slow: true, .. }));
        state.skip_streak = if matches!(feedback, Feedback::Skipped) { state.skip_streak + 1 } else { 0 };
        true
    }
}
