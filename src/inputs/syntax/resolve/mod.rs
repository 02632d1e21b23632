//! Name resolution: converts parsed statements to a [`Format`].

mod commas;
mod constraints;
mod elements;
mod expressions;
mod kinds;
mod layout;
mod names;
mod notation;
mod patterns;
mod resolver;

use self::resolver::Resolver;
use crate::model::{Format, ROOT, Result, Table, TableKind, ensure};
use crate::syntax::ast;

/// Variable bounds are left unset; `infer_bounds` computes them.
pub(crate) fn resolve_format(text: &str, statements: &[ast::Statement]) -> Result<Format> {
    let (vars, children, span) = Default::default();
    let root = Table { parent: ROOT, depth: 0, kind: TableKind::Root, count: 1.into(), vars, children, span };
    let format = Format { text: text.into(), tables: vec![root], ..Format::default() };
    let mut resolver = Resolver { format, names: Vec::new(), counts: Vec::new(), constraints: Vec::new() };
    resolver.format.layout = resolver.resolve_statements(statements, ROOT)?;
    let help = "start with the lines of the input: `n; a[n]; 1 <= n <= 100; 1 <= a <= 1e9`";
    ensure(!resolver.format.layout.is_empty(), &(0..text.len()), "the format has no layout", help)?;
    let constraints = std::mem::take(&mut resolver.constraints);
    let constraints = resolver.expand_notation(constraints)?;
    resolver.infer_kinds(&constraints)?;
    resolver.add_patterns(&constraints)?;
    resolver.resolve_counts()?;
    constraints.iter().try_for_each(|constraint| resolver.add_constraint(constraint))?;
    Ok(resolver.format)
}
