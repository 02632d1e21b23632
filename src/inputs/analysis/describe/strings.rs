//! Properties of strings, enum values and `either` blocks.

use super::collector::Priority::{Detail, Shape};
use super::collector::{PropertyCollector, has_duplicate};
use crate::model::{Item, Kind, Statement, VarId, get_first_item};

/// The maximum size of a character class or enum for which per-member properties are collected.
const MAX_LISTED_MEMBERS: usize = 12;

impl PropertyCollector<'_> {
    pub fn collect_text_properties(&mut self) {
        for (var, definition) in self.format.vars.iter().enumerate() {
            let subject = format!("where {}`{}`", self.get_quantifier(var), definition.name);
            match &definition.kind {
                Kind::Text(class) => self.collect_string_properties(var, &subject, class),
                Kind::Enum(tokens) if tokens.len() <= MAX_LISTED_MEMBERS => {
                    for (token, index) in tokens.iter().zip(0..) {
                        let is_satisfied = self.input.numbers(var).contains(&index);
                        self.add_property(Shape, format!("{subject} is `{token}`"), is_satisfied);
                    }
                }
                _ => {}
            }
        }
        self.collect_block_properties(&self.format.layout);
    }

    fn collect_string_properties(&mut self, var: VarId, subject: &str, class: &[char]) {
        let texts = self.input.texts(var);
        if !self.roles.vars[var].is_scalar {
            let is_satisfied = self.get_list_ranges(var).into_iter().any(|rows| has_duplicate(&texts[rows]));
            let name = &self.format.vars[var].name;
            self.add_property(Shape, format!("where `{name}` has equal values"), is_satisfied);
        }
        let mut add_property = |priority, predicate_text: &str, predicate: &dyn Fn(&str) -> bool| {
            let is_satisfied = texts.iter().any(|text| predicate(text));
            self.add_property(priority, format!("{subject} {predicate_text}"), is_satisfied);
        };
        let count_equal_pairs = |text: &str| text.chars().zip(text.chars().skip(1)).filter(|(a, b)| a == b).count();
        add_property(Shape, "is all one character", &|text| count_equal_pairs(text) + 1 == text.chars().count());
        // By the pigeonhole principle, the first `class.len() + 1` characters suffice.
        add_property(Shape, "has a character twice", &|text| has_duplicate(text.chars().take(class.len() + 1)));
        add_property(Shape, "is a palindrome", &|text| text.chars().eq(text.chars().rev()));
        add_property(Detail, "has equal neighbours", &|text| count_equal_pairs(text) > 0);
        let categories = [
            ("has a space", char::is_whitespace as fn(char) -> bool),
            ("has a capital letter", char::is_uppercase),
            ("has a digit", char::is_numeric),
        ];
        for (predicate_text, is_in_category) in categories {
            if class.iter().copied().any(is_in_category) && !class.iter().copied().all(is_in_category) {
                add_property(Shape, predicate_text, &|text| text.contains(is_in_category));
            }
        }
        // For a large class, list only the last character, which overflows an undersized lookup table.
        let start = if class.len() <= MAX_LISTED_MEMBERS { 0 } else { class.len() - 1 };
        for &member in &class[start..] {
            add_property(Detail, &format!("has a `{member}`"), &|text| text.contains(member));
            add_property(Detail, &format!("starts with `{member}`"), &|text| text.starts_with(member));
            add_property(Detail, &format!("ends with `{member}`"), &|text| text.ends_with(member));
        }
    }

    fn collect_block_properties(&mut self, statements: &[Statement]) {
        for statement in statements {
            for block in statement.as_lists() {
                let first_item = get_first_item(&block.body);
                if let (Statement::Either { .. }, Some(Item::Quoted(keyword))) = (statement, first_item) {
                    let block_count = self.input.count_rows(block.table);
                    self.add_property(Shape, format!("with a `{keyword}` line"), block_count > 0);
                    self.add_property(Detail, format!("with more than one `{keyword}` line"), block_count > 1);
                }
                self.collect_block_properties(&block.body);
            }
        }
    }
}
