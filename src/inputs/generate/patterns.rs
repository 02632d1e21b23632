//! Makes strings satisfy `matches` and `balanced`. Each character is kept unless no match could contain it, so the
//! result resembles the shape or the mutated case that the string came from.

use super::builder::{InputBuilder, Scope};
use super::quotas::Quotas;
use super::random::SeededRng;
use super::text_generator::TextShape;
use crate::model::{Format, MatchBuilder, Pattern, PatternKind, VarId};

/// When the characters that a `count` requires are written.
#[derive(Clone, Copy, PartialEq)]
enum Placement {
    Unchanged,
    Earliest,
    Latest,
}

/// Returns the description of `shape` if a pattern of `format` changes its meaning.
pub(super) fn describe_pattern_shape(format: &Format, shape: TextShape) -> Option<&'static str> {
    format.iter_patterns().find_map(|(_, pattern)| match (&pattern.kind, shape) {
        (PatternKind::Balanced(_), TextShape::Constant) => Some("deeply nested brackets"),
        (PatternKind::Balanced(_), TextShape::NearlyPeriodic) => Some("brackets without nesting"),
        (PatternKind::Connected(_), TextShape::Constant) => Some("an open grid"),
        (PatternKind::Connected(_), TextShape::NearlyPeriodic) => Some("a single long corridor"),
        (PatternKind::Connected(_), TextShape::Periodic) => Some("a maze without cycles"),
        _ => None,
    })
}

fn to_code(character: char) -> i64 {
    u32::from(character).into()
}

impl InputBuilder<'_> {
    /// Makes the newly generated strings of `var` match, before their counts are planned.
    pub fn initialize_patterns(&mut self, var: VarId, shape: TextShape) {
        for pattern in self.format.iter_text_patterns(var) {
            for text in &mut self.input.columns[var].texts {
                if let (PatternKind::Balanced(brackets), None) = (&pattern.kind, self.plan.base) {
                    // Excess opening brackets nest, and each unmatched closing bracket starts a new pair.
                    let side = match shape {
                        TextShape::Constant => Some(0),
                        TextShape::NearlyPeriodic => Some(1),
                        _ => None,
                    };
                    if let Some(side) = side {
                        *text = text.chars().map(|_| self.rng.choose(&brackets.pairs)[side]).collect();
                    }
                }
                let texts = std::slice::from_ref(text);
                let result = build_matches(pattern, texts, Quotas::default(), Placement::Unchanged, self.rng);
                result.into_iter().flat_map(|(texts, _)| texts).for_each(|new_text| *text = new_text);
            }
        }
    }

    /// Makes the strings of `var` in `scope` match, with the planned character counts if possible.
    pub fn repair_patterns(&mut self, var: VarId, scope: Scope) {
        let rows = self.get_rows(self.format.vars[var].table, scope);
        for pattern in self.format.iter_text_patterns(var) {
            let texts = &self.input.texts(var)[rows.clone()];
            let count_value = |code| texts.iter().flat_map(|text| text.chars()).filter(|&c| to_code(c) == code).count();
            let mut quotas = self.list_quotas(var, scope, count_value);
            if let PatternKind::Balanced(brackets) = &pattern.kind {
                // A closing bracket is forced, so its count is controlled through the opening bracket.
                for quota in &mut quotas.0 {
                    let pair = brackets.pairs.iter().find(|pair| to_code(pair[1]) == quota.value);
                    quota.value = pair.map_or(quota.value, |pair| to_code(pair[0]));
                }
            }
            let mut best_texts = None;
            for placement in [Placement::Unchanged, Placement::Earliest, Placement::Latest] {
                let Some((texts, is_exact)) = build_matches(pattern, texts, quotas.clone(), placement, self.rng) else {
                    break;
                };
                if is_exact || best_texts.is_none() {
                    best_texts = Some(texts);
                }
                if is_exact {
                    break;
                }
            }
            for (row, text) in rows.clone().zip(best_texts.into_iter().flatten()) {
                self.input.columns[var].texts[row] = text;
            }
        }
    }
}

/// Returns a match of the same length for each of `texts`, and whether they satisfy `quotas`.
fn build_matches(
    pattern: &Pattern,
    texts: &[String],
    mut quotas: Quotas,
    placement: Placement,
    rng: &mut SeededRng,
) -> Option<(Vec<String>, bool)> {
    let mut remaining_len = texts.iter().map(|text| text.chars().count() as i64).sum::<i64>();
    let (mut matches, mut candidates) = (Vec::new(), Vec::new());
    for text in texts {
        let mut builder = MatchBuilder::new(pattern, text.chars().count());
        for old_char in text.chars() {
            let is_urgent = placement == Placement::Earliest
                || quotas.iter_deficits().any(|quota| quota.min >= remaining_len)
                || placement == Placement::Latest
                    && quotas.iter_deficits().map(|quota| quota.min).sum::<i64>() >= remaining_len;
            let get_cost = |character| match quotas.find_quota(to_code(character)) {
                Some(quota) if quota.max <= 0 => 3,
                Some(quota) if quota.min > 0 && is_urgent => 0,
                Some(_) if placement == Placement::Latest => 2,
                _ => u8::from(is_urgent && quotas.iter_deficits().next().is_some() || placement == Placement::Latest),
            };
            let mut character = builder.adapt_char(old_char);
            let is_allowed = builder.can_push(character);
            if !is_allowed || get_cost(character) > 0 {
                // Within a symbol, the neighbor of a random character is an alternative to a counted one.
                candidates.clear();
                for symbol in builder.iter_allowed_symbols() {
                    let index = rng.sample_index(symbol.len());
                    let pair = [symbol[index], symbol[(index + 1) % symbol.len()]];
                    candidates.extend(pair.into_iter().min_by_key(|&c| get_cost(c)));
                }
                let deficits = quotas.iter_deficits().filter_map(|quota| char::from_u32(quota.value as u32));
                candidates.extend(deficits.filter(|&c| is_urgent && builder.can_push(c)));
                let min_cost = candidates.iter().map(|&c| get_cost(c)).min()?;
                if !is_allowed || min_cost < get_cost(character) {
                    candidates.retain(|&c| get_cost(c) == min_cost);
                    character = rng.choose(&candidates);
                }
            }
            builder.push(character);
            quotas.add_occurrences(to_code(character), 1);
            remaining_len -= 1;
        }
        matches.push(builder.text);
    }
    Some((matches, quotas.are_satisfied()))
}
