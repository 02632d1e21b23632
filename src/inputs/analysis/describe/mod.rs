//! Describes an input for reports: its properties, its variable names and an SVG image.

pub(super) mod annotation;
mod answer;
mod collector;
mod graph;
mod numbers;
mod strings;
pub(super) mod svg;
#[cfg(test)]
mod tests;

use common::InputProperty;

use self::collector::{Priority, PropertyCollector};
use super::roles::VariableRoles;
use crate::model::{Format, Input};

/// Returns the properties of `input` and `answer`, for correlation with a solution's failures.
///
/// Each description completes "fails on 212 of 230 inputs ...". The list depends only on `format`, and is sorted by
/// `Priority`. An input with several tests has a property if any of its tests does.
pub fn describe_input(format: &Format, roles: &VariableRoles, input: &Input, answer: &[u8]) -> Vec<InputProperty> {
    let mut collector = PropertyCollector { format, roles, input, properties: Vec::new() };
    if let Some(test_table) = roles.test_table {
        collector.add_property(Priority::EdgeCase, "with more than one test", input.count_rows(test_table) > 1);
    }
    collector.collect_answer_properties(answer);
    collector.collect_number_properties();
    collector.collect_text_properties();
    collector.collect_graph_properties();
    collector.properties.sort_by_key(|&(priority, ..)| priority);
    let mut properties: Vec<InputProperty> = Vec::new();
    for (_, property) in collector.properties {
        // Blocks of an `either` may share a variable name, so merge equal descriptions.
        match properties.iter_mut().find(|other| other.description == property.description) {
            Some(other) => other.is_satisfied |= property.is_satisfied,
            None => properties.push(property),
        }
    }
    properties
}
