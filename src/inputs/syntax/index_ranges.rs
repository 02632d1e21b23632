//! Finds the index ranges that follow a constraint, as in `1 <= a_i <= n (1 <= i <= n)` and `a_i != a_j if i != j`.

use super::tokenizer::{Kind, Token};

/// Inserts the symbol `for` before each range. The brackets of `tokens` must be balanced.
pub(super) fn mark_index_ranges(tokens: &[Token]) -> Vec<Token> {
    let (mut marked_tokens, mut has_relation) = (Vec::<Token>::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let is_if = matches!(&token.kind, Kind::Name(name) if name == "if");
        let has_implicit_product = marked_tokens.last().is_some_and(|previous| previous.span.is_empty());
        let previous = marked_tokens.iter().rev().nth(has_implicit_product.into());
        let follows_operand = previous.is_some_and(|previous| match &previous.kind {
            Kind::Name(name) => has_relation && !matches!(name.as_str(), "count" | "sum"),
            Kind::Symbol(symbol) => matches!(*symbol, ")" | "]" | "|") && (has_relation || !is_if),
            Kind::Relation(_) => false,
            _ => has_relation,
        });
        let is_range = follows_operand && (is_if || starts_comparison(&tokens[index..]));
        if is_range {
            marked_tokens.truncate(marked_tokens.len() - usize::from(has_implicit_product));
            marked_tokens.push(Token { kind: Kind::Symbol("for"), span: token.span.clone() });
        }
        marked_tokens.extend((!is_range || !is_if).then(|| token.clone()));
        has_relation = match token.kind {
            Kind::Symbol(";" | "{" | "}") => false,
            Kind::Relation(_) | Kind::Symbol("in") => true,
            _ => has_relation,
        };
    }
    marked_tokens
}

/// Whether `tokens` start with parentheses that directly contain a relation.
fn starts_comparison(tokens: &[Token]) -> bool {
    let mut depth = 0;
    for token in tokens {
        match token.kind {
            Kind::Symbol("(") => depth += 1,
            Kind::Symbol(")") => depth -= 1,
            Kind::Relation(_) if depth == 1 => return true,
            _ => {}
        }
        if depth <= 0 {
            break;
        }
    }
    false
}
