//! Reads the subscripts of names, and decides which constraints address individual elements.

use crate::model::{Expr, FormatError, Item, Op, ROOT, Result, Statement, TableId, VarId};
use crate::syntax::ast::{Node, SetLiteral, Term};
use crate::syntax::grammar::parse_subscripts;
use crate::syntax::resolve::constraints::parse_shape;
use crate::syntax::resolve::resolver::Resolver;

/// A name with its subscripts, whether written as `a[i][j]`, `a[i, j]` or `a_{i,j}`.
pub struct SubscriptedName {
    pub base: String,
    /// `None` if the text after `_` is malformed.
    pub subscripts: Option<Vec<Node>>,
    pub is_in_subscript: bool,
}

fn is_index_name(name: &str) -> bool {
    (1..=2).contains(&name.len()) && name.chars().all(|character| character.is_ascii_alphabetic())
}

pub fn as_plain_name(node: &Node) -> Option<&str> {
    match &node.term {
        Term::Name(name, subscripts) if subscripts.is_empty() => Some(name),
        _ => None,
    }
}

impl Resolver<'_> {
    pub fn parse_name(&self, name: &str, brackets: &[Node]) -> SubscriptedName {
        let (base, suffixes) = self.split_subscripts(name, &[]);
        let subscripts = match suffixes[..] {
            [] => Some(Vec::new()),
            // `A_{ij}` has two subscripts.
            [pair] if pair.len() == 2 && is_index_name(pair) && !self.is_declared(pair) => {
                parse_subscripts(&[&pair[..1], &pair[1..]].join(","))
            }
            _ => {
                let suffix = &name[base.len() + 1..];
                parse_subscripts(suffix.strip_prefix('{').and_then(|text| text.strip_suffix('}')).unwrap_or(suffix))
            }
        };
        let subscripts = subscripts.map(|subscripts| [&subscripts[..], brackets].concat());
        SubscriptedName { base: base.into(), subscripts, is_in_subscript: false }
    }

    /// Returns every name in `node`, including those in subscripts.
    pub fn list_names(&self, node: &Node) -> Vec<SubscriptedName> {
        let mut names = Vec::new();
        node.walk(&mut |node| {
            let Term::Name(name, brackets) = &node.term else { return };
            let name = self.parse_name(name, brackets);
            let inner_names = name.subscripts.iter().flatten().flat_map(|subscript| self.list_names(subscript));
            names.extend(inner_names.map(|name| SubscriptedName { is_in_subscript: true, ..name }));
            names.push(name);
        });
        names
    }

    /// Returns the undeclared names in the subscripts of `node`.
    pub fn list_index_names(&self, node: &Node) -> Vec<String> {
        let names = self.list_names(node).into_iter().filter(|name| name.is_in_subscript).map(|name| name.base);
        names.filter(|name| is_index_name(name) && !self.is_declared(name)).collect()
    }

    /// Returns the number of subscripts that select a whole value of the string `var`: 0 for the string of an input or
    /// a test, 1 in a list, and 2 in a matrix. One more subscript selects a character.
    pub(super) fn count_string_dimensions(&self, var: VarId) -> usize {
        let format = &self.format;
        let is_list = |table| table != ROOT && Some(table) != format.find_test_table();
        let list = format.skip_blocks(format.vars[var].table);
        let is_matrix = is_list(format.skip_blocks(format.tables[list].parent)) && is_array(&format.layout, list);
        usize::from(is_list(list)) + usize::from(is_matrix)
    }

    /// Whether `node` needs element rules. In any other constraint, `a[i]` and `a_i` mean the same as `a`.
    pub fn is_element_constraint(&self, node: &Node) -> bool {
        let index_names = self.list_index_names(node);
        let mut is_element = self.list_names(node).iter().any(|name| match &name.subscripts {
            Some(subscripts) if self.is_declared(&name.base) => !self.are_redundant(subscripts),
            Some(_) => !name.is_in_subscript && index_names.contains(&name.base),
            None => true,
        });
        if matches!(node.term, Term::In(_, SetLiteral::Class(_) | SetLiteral::Regex(_))) {
            return is_element;
        }
        let (mut selects_chars, mut uses_whole_string) = (false, false);
        node.walk(&mut |node| match &node.term {
            Term::InList(..) => is_element = true,
            Term::Call(function, arguments) if let [argument] = &arguments[..] => {
                let is_root_string = self.find_string(argument).is_some_and(|var| self.format.vars[var].table == ROOT);
                is_element |= function == "count" || is_root_string && parse_shape(function, 1).is_some();
                uses_whole_string |= parse_shape(function, 1).is_some();
            }
            Term::Call(..) => uses_whole_string = true,
            Term::Chain(operands, _) => {
                is_element |= operands.windows(2).any(|pair| !self.have_same_subscripts(pair));
            }
            Term::Binary(Op::Or, ..) => is_element |= !self.have_same_subscripts(std::slice::from_ref(node)),
            Term::Bars(operand) => uses_whole_string |= self.selects_char(operand),
            Term::Quoted(text) => uses_whole_string |= text.chars().count() != 1,
            _ => selects_chars |= self.selects_char(node),
        });
        is_element || selects_chars && !uses_whole_string
    }

    /// Rejects a comparison such as `A[i][j] = 0` on whole values, if the layout gives a subscript another meaning.
    /// Bounds on both sides always apply to every element.
    pub fn require_unambiguous_subscripts(&self, node: &Node) -> Result<()> {
        match &node.term {
            Term::Chain(operands, _) if operands.len() == 2 && !matches!(operands[0].term, Term::Bars(_)) => {}
            Term::Binary(..) => {}
            _ => return Ok(()),
        }
        let mut result = Ok(());
        node.walk(&mut |node| {
            let Term::Name(name, brackets) = &node.term else { return };
            let Some(var) = self.format.find_var(name) else { return };
            let mut list = self.format.skip_blocks(self.format.vars[var].table);
            for index in brackets.iter().rev().filter_map(as_plain_name) {
                let mut declarations = self.names.iter().filter(|declaration| declaration.name == index);
                if self.is_declared(index) && !declarations.any(|other| other.target.value == Expr::Index(list)) {
                    let message = format!("the subscript `{index}` could select one element or every element");
                    let help = format!(
                        "write `{name}` without subscripts for every element; for one element, write `{index}+0`"
                    );
                    result = Err(FormatError::new(&node.span, message).with_help(help));
                }
                list = self.format.skip_blocks(self.format.tables[list].parent);
            }
        });
        result
    }

    /// Whether `subscripts` are distinct index names, which select every element.
    fn are_redundant(&self, subscripts: &[Node]) -> bool {
        subscripts.iter().enumerate().all(|(position, subscript)| {
            let is_index = |name: &str| match self.format.find_var(name) {
                Some(_) => matches!(name, "i" | "j"),
                None => is_index_name(name) || self.is_declared(name),
            };
            as_plain_name(subscript).is_some_and(is_index) && !subscripts[..position].contains(subscript)
        })
    }

    fn find_string(&self, node: &Node) -> Option<VarId> {
        let Term::Name(name, _) = &node.term else { return None };
        self.format.find_var(self.split_subscripts(name, &[]).0).filter(|&var| self.format.vars[var].is_text())
    }

    /// Whether `node` is a string with more subscripts than can select the string itself.
    fn selects_char(&self, node: &Node) -> bool {
        let (Term::Name(name, brackets), Some(var)) = (&node.term, self.find_string(node)) else { return false };
        let dimension_count = self.count_string_dimensions(var).max((self.format.vars[var].table != ROOT).into());
        self.parse_name(name, brackets).subscripts.is_some_and(|subscripts| subscripts.len() > dimension_count)
    }
}

/// Whether `table` is an array within a line, as opposed to a `repeat`.
fn is_array(statements: &[Statement], table: TableId) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Line(items) => items.iter().any(|item| matches!(item, Item::Array(list) if list.table == table)),
        _ => statement.as_lists().iter().any(|list| is_array(&list.body, table)),
    })
}
