//! Name declaration and lookup.

use super::resolver::{Candidate, Declaration, Resolution, Resolver};
use crate::model::{Expr, FormatError, Kind, ROOT, Result, Span, TableId, TableKind, Var};
use crate::syntax::ast::{Name, Node, Term};

impl Resolver<'_> {
    pub fn declare_name(&mut self, name: &Name, leaf: Expr, table: TableId) -> Result<()> {
        let mut duplicates = self.names.iter().filter(|other| other.name == name.text);
        if let Some(other) = duplicates.find(|other| !self.are_exclusive(other.target.table, table)) {
            let spans = [other.span.clone(), name.span.clone()];
            let error = FormatError::from_spans(spans, format!("`{}` is declared twice", name.text));
            return Err(error.with_help("rename one of them"));
        }
        let target = Candidate { value: leaf, table };
        self.names.push(Declaration { name: name.text.clone(), target, span: name.span.clone() });
        Ok(())
    }

    /// Whether `lhs` and `rhs` are in different blocks of the same `either`.
    pub fn are_exclusive(&self, mut lhs: TableId, mut rhs: TableId) -> bool {
        let tables = &self.format.tables;
        while tables[lhs].parent != tables[rhs].parent || tables[lhs].depth != tables[rhs].depth {
            if tables[lhs].depth < tables[rhs].depth {
                rhs = tables[rhs].parent;
            } else {
                lhs = tables[lhs].parent;
            }
        }
        lhs != rhs
            && [lhs, rhs].iter().all(|&table| tables[table].kind == TableKind::Block)
            && tables[lhs].count.collect_vars() == tables[rhs].count.collect_vars()
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.names.iter().any(|declaration| declaration.name == name)
    }

    /// Splits `a`, `a_i`, `a_{i,j}` or `a[i]` into the declared name and its subscripts.
    pub fn split_subscripts<'n>(&'n self, name: &'n str, brackets: &[Node]) -> (&'n str, Vec<&'n str>) {
        let mut underscores = name.rmatch_indices('_').map(|(index, _)| index);
        let split_index = underscores.find(|&index| !self.is_declared(name) && self.is_declared(&name[..index]));
        let (base, subscripts) = match split_index {
            Some(index) => (&name[..index], name[index + 1..].trim_matches(['{', '}']).split(',').collect()),
            None => (name, Vec::new()),
        };
        let bracket_texts = brackets.iter().map(|node| self.format.get_source(&node.span));
        (base, subscripts.into_iter().chain(bracket_texts).map(str::trim).collect())
    }

    /// Returns the declarations of `node` visible from `context`. Text variables are also `Expr::Var`.
    pub fn lookup_name(&self, node: &Node, context: TableId) -> Resolution {
        let Term::Name(name, brackets) = &node.term else {
            let error = FormatError::new(&node.span, "expected a variable name");
            return Err(error.with_help("write a name that the layout declares"));
        };
        let (base, subscripts) = self.split_subscripts(name, brackets);
        let declarations = self.names.iter().filter(|declaration| declaration.name == base);
        let mut candidates: Vec<_> = declarations.map(|declaration| declaration.target.clone()).collect();
        candidates.retain(|candidate| !self.are_exclusive(candidate.table, context));
        if candidates.is_empty() {
            return Err(self.build_name_error(base, &node.span));
        }
        let is_value = |name: &str| self.format.find_var(name).is_some();
        let is_index_variable = |subscript: &&str| {
            let is_alphabetic = subscript.chars().all(|c| c.is_ascii_alphabetic());
            let is_unbound = is_alphabetic && (1..=2).contains(&subscript.len()) && !is_value(subscript);
            is_unbound || matches!(*subscript, "i" | "j") || self.is_declared(subscript) && !is_value(subscript)
        };
        if !subscripts.iter().all(is_index_variable) {
            return Err(build_subscript_error(&node.span, base));
        }
        if !subscripts.is_empty() && candidates[0].table == ROOT {
            let error = FormatError::new(&node.span, format!("`{base}` is not an array"));
            return Err(error.with_help(format!("write `{base}` alone, or declare it as `{base}[n]`")));
        }
        Ok(candidates)
    }

    /// Whether the names in `nodes` all select the same position, unlike those in `a_i < a_j` or `A_{i,j} < c_j`.
    pub fn have_same_subscripts(&self, nodes: &[Node]) -> bool {
        let mut references = Vec::new();
        for node in nodes {
            node.walk(&mut |node| {
                if let Term::Name(name, brackets) = &node.term {
                    references.push(self.split_subscripts(name, brackets).1.concat());
                }
            });
        }
        references.sort_by_key(String::len);
        references.windows(2).all(|pair| pair[1].starts_with(&pair[0]))
    }

    fn build_name_error(&self, name: &str, span: &Span) -> FormatError {
        if self.is_declared(name) {
            let error = FormatError::new(span, format!("`{name}` belongs to another block"));
            return error.with_help("a block can use its own names, and those outside the `either`");
        }
        let has_token = |var: &Var| matches!(&var.kind, Kind::Enum(tokens) if tokens.contains(&name.into()));
        let characters: Vec<_> = name.chars().map(String::from).collect();
        let get_distance = |other: &str| strsim::levenshtein(&name.to_lowercase(), &other.to_lowercase());
        let names = self.names.iter().map(|declaration| &declaration.name);
        let closest_name = names.min_by_key(|other| get_distance(other));
        let help = match closest_name.filter(|closest_name| get_distance(closest_name) <= name.len() / 3) {
            _ if self.format.vars.iter().any(has_token) => format!("put a literal token in quotes: `\"{name}\"`"),
            Some(closest_name) => format!("did you mean `{closest_name}`?"),
            None if characters.iter().all(|character| self.is_declared(character)) => {
                format!("for a product write `{}`", characters.join(" * "))
            }
            None if name == "x10" => "multiply with `*`: `2 * 10^5`".into(),
            None if matches!(name, "i" | "j") => {
                format!(
                    "an index needs a subscript in the same constraint, as in `p[{name}] < {name}`; it runs over every element"
                )
            }
            None => "declare every name in the layout, such as `n m` or `a[n]`".into(),
        };
        FormatError::new(span, format!("`{name}` is not in the layout")).with_help(help)
    }
}

fn build_subscript_error(span: &Span, name: &str) -> FormatError {
    FormatError::new(span, "an individual element is allowed only in a condition")
        .with_help(format!("write `{name}` for every element, or give this value its own name in the layout"))
}
