//! The passing inputs that a search mutates, grouped by the kind of their answer and by their length.

use std::collections::BTreeMap;

/// Bounds the time to select a parent.
const MAX_GROUPS: usize = 2000;
/// The number of inputs kept for each group.
const GROUP_SIZE: usize = 4;

/// The classes of an answer's first and last token.
pub type AnswerClass = [u8; 2];

#[derive(Default)]
pub struct Archive {
    /// Keyed by the answer's class and the bit length of the input's length.
    groups: BTreeMap<(AnswerClass, u32), Group>,
}

#[derive(Default)]
struct Group {
    input_count: usize,
    selection_count: usize,
    /// The shortest input, then the latest ones.
    inputs: Vec<Vec<u8>>,
}

impl Archive {
    /// Returns the novelty of `input`: the reciprocal of the number of inputs so far in its group.
    pub fn add_input(&mut self, input: &[u8], class: AnswerClass) -> f64 {
        let key = (class, input.len().max(1).ilog2());
        if self.groups.len() >= MAX_GROUPS && !self.groups.contains_key(&key) {
            return 0.0;
        }
        let Group { input_count, inputs, .. } = self.groups.entry(key).or_default();
        *input_count += 1;
        let is_shortest = inputs.first().is_none_or(|shortest| input.len() < shortest.len());
        inputs.insert(usize::from(!is_shortest), input.to_vec());
        inputs.truncate(GROUP_SIZE);
        1.0 / *input_count as f64
    }

    /// Returns an input of the group that has been reached and selected least. Short inputs are preferred.
    pub fn select_parent(&mut self) -> Option<&[u8]> {
        let compute_cost = |group: &Group| (group.input_count + group.selection_count) * (32 + group.inputs[0].len());
        let group = self.groups.values_mut().min_by_key(|group| compute_cost(group))?;
        group.selection_count += 1;
        Some(&group.inputs[group.selection_count % group.inputs.len()])
    }

    /// Returns the shortest input of each answer class, the shortest first.
    pub fn list_shortest_inputs(&self) -> Vec<&[u8]> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.dedup_by_key(|((class, _), _)| *class);
        let mut inputs: Vec<_> = groups.into_iter().map(|(_, group)| &group.inputs[0][..]).collect();
        inputs.sort_by_key(|input| input.len());
        inputs
    }
}

/// Numbers of a similar size share a class, so that large random values do not count as new answers.
pub fn classify_answer(answer: &[u8]) -> AnswerClass {
    let classify_token = |token: &[u8]| match str::from_utf8(token).ok().and_then(|text| text.parse::<f64>().ok()) {
        Some(number) => {
            [-1.0, 0.0, 1.0, 2.0, 3.0, 5.0, 10.0, 100.0, 1e5, 2e9, 9e15].partition_point(|&min| min <= number) as u8
        }
        None => 16 + (token.iter().take(8).fold(0, |hash, &byte| hash * 31 + u64::from(byte)) % 23) as u8,
    };
    let mut tokens = answer.trim_ascii().split(u8::is_ascii_whitespace);
    [tokens.next(), tokens.next_back()].map(|token| token.map_or(u8::MAX, classify_token))
}
