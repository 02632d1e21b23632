//! Checks that every input has exactly one parse, and infers the sentinel of each open list.

use crate::model::{Format, FormatError, Item, Kind, List, Result, Statement, TableId, TableKind, Var, get_first_item};

/// Requires the variable ranges from `infer_bounds`.
pub(crate) fn require_unambiguous(format: &mut Format) -> Result<()> {
    check_statements(format, &format.layout.clone(), &FollowToken::End)
}

/// The token that follows a list or value in the layout.
enum FollowToken<'a> {
    /// The end of the input, or of the line.
    End,
    Quoted(&'a str),
    Other,
}

fn check_statements(format: &mut Format, body: &[Statement], follow_token: &FollowToken) -> Result<()> {
    for (index, statement) in body.iter().enumerate() {
        let next_token = match get_first_item(&body[index + 1..]) {
            Some(Item::Quoted(text)) => &FollowToken::Quoted(text),
            _ if index + 1 == body.len() => follow_token,
            _ => &FollowToken::Other,
        };
        match statement {
            Statement::Line(line) => check_items(format, line, &FollowToken::End)?,
            Statement::Repeat(List { table, body }) => {
                infer_sentinel(format, *table, next_token, get_first_item(body))?;
                check_statements(format, body, &FollowToken::Other)?;
            }
            Statement::Either { blocks, .. } => {
                require_disjoint_blocks(format, blocks)?;
                blocks.iter().try_for_each(|block| check_statements(format, &block.body, next_token))?;
            }
        }
    }
    Ok(())
}

fn check_items(format: &mut Format, line: &[Item], follow_token: &FollowToken) -> Result<()> {
    for (index, item) in line.iter().enumerate() {
        let next_token = match line.get(index + 1) {
            Some(Item::Quoted(text)) => &FollowToken::Quoted(text),
            Some(_) => &FollowToken::Other,
            None => follow_token,
        };
        match item {
            Item::Value(var) if !matches!(next_token, FollowToken::End) => require_single_token(&format.vars[*var])?,
            Item::Array(List { table, body }) => {
                infer_sentinel(format, *table, next_token, body.first())?;
                check_items(format, body, &FollowToken::Other)?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn require_single_token(var: &Var) -> Result<()> {
    let (reason, help) = match var.kind {
        Kind::Text(_) if var.is_rest_of_line() => ("may contain a space", "remove the space from its class"),
        Kind::Text(_) if var.range.0 == 0 => ("may be empty", "set its minimum length to 1"),
        _ => return Ok(()),
    };
    let message = format!("`{}` {reason}, so it must be the last value on its line", var.name);
    Err(FormatError::new(&var.span, message).with_help(format!("{help}, or move it to a separate line")))
}

fn infer_sentinel(
    format: &mut Format,
    table: TableId,
    next_token: &FollowToken,
    first_item: Option<&Item>,
) -> Result<()> {
    let table = &mut format.tables[table];
    let TableKind::Open { sentinel, .. } = &mut table.kind else { return Ok(()) };
    let message = match (next_token, first_item) {
        (FollowToken::End, _) => return Ok(()),
        (FollowToken::Quoted(text), Some(Item::Quoted(first_text)))
            if format!("{first_text} ").starts_with(&format!("{text} ")) =>
        {
            "each element of this list starts with its terminator"
        }
        (FollowToken::Quoted(text), _) => {
            *sentinel = Some(text.to_string());
            return Ok(());
        }
        (FollowToken::Other, _) => "this list has no count and no terminator",
    };
    Err(FormatError::new(&table.span, message)
        .with_help("put it last, or follow it with a quoted terminator, such as `\"0 0\"`"))
}

/// The tokens that an `either` block can start with.
#[derive(PartialEq)]
enum FirstSet<'a> {
    Tokens(Vec<&'a str>),
    Numbers(i64, i64),
    /// A string variable, which matches any token that no other block matches.
    Any,
}

fn compute_first_set<'a>(format: &'a Format, item: &'a Item) -> Option<FirstSet<'a>> {
    let var = match item {
        Item::Quoted(text) => return Some(FirstSet::Tokens(vec![text.split_whitespace().next()?])),
        Item::Value(var) => &format.vars[*var],
        Item::Array(_) => return None,
    };
    let floor_value = |number: i64| number.div_euclid(var.get_unit());
    match &var.kind {
        Kind::Enum(tokens) => Some(FirstSet::Tokens(tokens.iter().map(String::as_str).collect())),
        Kind::Text(_) => (var.range.0 > 0).then_some(FirstSet::Any),
        _ => Some(FirstSet::Numbers(floor_value(var.range.0), floor_value(var.range.1))),
    }
}

fn require_disjoint_blocks(format: &Format, blocks: &[List<Statement>]) -> Result<()> {
    let mut first_sets = Vec::new();
    for block in blocks {
        let span = &format.tables[block.table].span;
        let help = "start each block with a distinct quoted token: `either { \"1\" x } or { \"2\" l r }`";
        let Some(first_set) = get_first_item(&block.body).and_then(|item| compute_first_set(format, item)) else {
            return Err(FormatError::new(span, "each block must start with a distinct token").with_help(help));
        };
        let has_overlap = |(other_set, _): &&(FirstSet, _)| match (other_set, &first_set) {
            (FirstSet::Tokens(lhs), FirstSet::Tokens(rhs)) => lhs.iter().any(|token| rhs.contains(token)),
            (FirstSet::Numbers(a, b), FirstSet::Numbers(c, d)) => a <= d && c <= b,
            (lhs, rhs) => lhs == rhs,
        };
        if let Some((_, other_span)) = first_sets.iter().find(has_overlap) {
            let spans = [Clone::clone(other_span), span.clone()];
            return Err(FormatError::from_spans(spans, "these blocks may start with the same token").with_help(help));
        }
        first_sets.push((first_set, span.clone()));
    }
    Ok(())
}
