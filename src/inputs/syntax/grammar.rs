//! The grammar of statements, over tokens.

use super::ast::{Count, Item, Name, Node, Notation, Relation, Statement, Term};
use super::tokenizer::{Kind, Token, tokenize};
use crate::model::{Comparison, FormatError, Op, Result, Span};

fn build_binary(left: Node, (op, right): (Op, Node)) -> Node {
    let span = left.span.start..right.span.end;
    Node { term: Term::Binary(op, Box::new(left), Box::new(right)), span }
}

/// Builds `sum(term)`. Its limits are `i = first` with `last`, or else a chain or an index.
fn build_sum(limits: Option<(Node, Option<Node>)>, mut term: Node) -> Term {
    if let Some((mut range, last)) = limits {
        if let Some(last) = last {
            range.term = match &range.term {
                Term::Chain(operands, relations) if relations[..] == [Relation::Forward(Comparison::Equal)] => {
                    let relations = vec![Relation::Forward(Comparison::LessEqual); 2];
                    Term::Chain(vec![operands[1].clone(), operands[0].clone(), last], relations)
                }
                _ => Term::Notation(Notation::Tuple, vec![range.clone(), last]),
            };
        }
        term = Node { span: term.span.clone(), term: Term::Notation(Notation::Ranges, vec![term, range]) };
    }
    Term::Call("sum".into(), vec![term])
}

peg::parser! { grammar format<'t>(tokens: &'t [Token]) for [&'t Kind] {
    pub rule statements() -> Vec<Statement> = separators() list:(s:statement() separators() { s })* { list }

    rule statement() -> Statement
        = symbol("repeat") count:count() counter:(symbol("as") n:name() { n })? body:block() {
            Statement::Repeat { count, counter, body: body.0 }
        }
        / symbol("either") blocks:(block() **<2,> (separators() (symbol("or") / expected!("`or` and another block")))) {
            Statement::Either(blocks)
        }
        / &is_constraint() parts:(condition() ++ symbol(",")) symbol(",")? ranges:(symbol("for") range:condition() { range })* end() {
            Statement::Constraint(parts, ranges)
        }
        / !is_constraint() items:item()+ end() { Statement::Line(items) }

    rule block() -> (Vec<Statement>, Span)
        = separators() b:spanned(<(symbol("{") / expected!("`{`")) body:statements() symbol("}") { body }>) { b }

    rule separators() = symbol(";")*
    rule end() = quiet!{ &(symbol(";") / symbol("}")) / ![_] } / expected!("the end of the statement")

    // Lookahead for a relation, `in` or a call. Skips `[count]`; `(...)[count]` is an array, not a call.
    rule is_constraint() = quiet!{ (!constraint_marker() (brackets() / !end() [_]))* constraint_marker() }
    rule constraint_marker() = [Kind::Relation(_)] / symbol("in") / [Kind::Name(_)] parentheses() !symbol("[")
    rule brackets() = symbol("[") (brackets() / !symbol("]") [_])* symbol("]")
    rule parentheses() = symbol("(") (parentheses() / !symbol(")") [_])* symbol(")")

    rule item() -> Item
        = name:name() count:length()? {
            match count {
                Some(count) => Item::Array(vec![Item::Value(name)], count),
                None => Item::Value(name),
            }
        }
        / text:spanned(<quoted()>) { Item::Quoted(text.0, text.1) }
        / symbol("(") items:item()+ symbol(")") count:(length() / expected!("a count, as in `(v w)[k]`")) {
            Item::Array(items, count)
        }

    rule length() -> Count = symbol("[") count:count() (symbol("]") / expected!("`]`")) { count }
    rule count() -> Count = c:spanned(<start:sum() end:(symbol("..") end:sum() { end })? { (start, end) }>) {
        Count { start: c.0.0, end: c.0.1, span: c.1 }
    }

    rule condition() -> Node = fold(<conjunction()>, <symbol("or") { Op::Or }>)
    rule conjunction() -> Node = fold(<comparison()>, <symbol("and") { Op::And }>)
    rule comparison() -> Node
        = &is_tuple_membership() membership:node(<values:tuple() symbol("in") lists:lists() { Term::InList(values, lists) }>) { membership }
        / !is_tuple_membership() comparison:node(<first:sum() term:comparison_tail(&first)? { term.unwrap_or(first.term) }>) { comparison }

    rule is_tuple_membership() = parentheses() symbol("in") symbol("(")
    rule tuple() -> Vec<Node> = symbol("(") values:subscripts() (symbol(")") / expected!("`)`")) { values }
    rule lists() -> Vec<Node> = tuple() / quiet!{ &[Kind::Name(_)] } list:sum() { vec![list] }

    rule comparison_tail(first: &Node) -> Term
        = symbol("in") members:(quiet!{ [Kind::SetLiteral(m)] { m } } / expected!("a class such as `[a-z]`, or a set such as `{N, S}`")) {
            Term::In(Box::new(first.clone()), members.clone())
        }
        / symbol("in") lists:lists() { Term::InList(vec![first.clone()], lists) }
        / tail:(r:quiet!{ [Kind::Relation(r)] { *r } } operand:sum() { (r, operand) })+ {
            let (relations, operands): (Vec<Relation>, Vec<Node>) = tail.into_iter().unzip();
            Term::Chain([vec![first.clone()], operands].concat(), relations)
        }

    rule sum() -> Node = fold(<product()>, <symbol("+") { Op::Add } / symbol("-") { Op::Sub }>)
    rule product() -> Node
        = fold(<unary()>, <symbol("*") { Op::Mul } / symbol("/") { Op::Div } / symbol("%") { Op::Rem }>)

    rule unary() -> Node
        = minus:spanned(<symbol("-") { Op::Sub }>) inner:power() {
            build_binary(Node { term: Term::Number(0.into()), span: minus.1 }, (minus.0, inner))
        }
        / symbol("+")? inner:power() { inner }

    rule power() -> Node = base:node(<atom()>) power:(symbol("^") p:unary() { (Op::Pow, p) })? {
        power.into_iter().fold(base, build_binary)
    }

    rule atom() -> Term
        = quiet!{ [Kind::Number(number)] { Term::Number(number.clone()) } }
        / text:quoted() { Term::Quoted(text) }
        / quiet!{ [Kind::Name(keyword) if keyword == "all"] &[Kind::Name(_) | Kind::Symbol("|")] } inner:product() {
            Term::All(Box::new(inner))
        }
        / quiet!{ [Kind::Name(keyword) if keyword == "distinct"] &[Kind::Name(_)] } terms:subscripts() {
            Term::Call("distinct".into(), terms)
        }
        / name:name() arguments:(symbol("(") list:(condition() ** symbol(",")) symbol(")") { list })? subscripts:subscript()* {?
            match (arguments, subscripts.concat()) {
                (None, subscripts) => Ok(Term::Name(name.text, subscripts)),
                (Some(arguments), subscripts) if subscripts.is_empty() => Ok(Term::Call(name.text, arguments)),
                _ => Err("no `[` after a call"),
            }
        }
        / symbol("(") members:(condition() ++ symbol(",")) (symbol(")") / expected!("`)`")) {
            <[Node; 1]>::try_from(members).map_or_else(|members| Term::Notation(Notation::Tuple, members), |[inner]| inner.term)
        }
        / symbol("...") { Term::Notation(Notation::Ellipsis, Vec::new()) }
        / symbol("\\sum") term:product() { build_sum(None, term) }
        / symbol("\\sum_") range:node(<limit()>) last:(symbol("^") last:node(<limit()>) { last })? symbol("*")? term:product() {
            build_sum(Some((range, last)), term)
        }
        / symbol("|") inner:sum() (symbol("|") / expected!("`|`")) { Term::Bars(Box::new(inner)) }
        / symbol("\\frac") numerator:node(<atom()>) symbol("*")? denominator:node(<atom()>) {
            build_binary(numerator, (Op::Div, denominator)).term
        }
        / expected!("a number")

    rule limit() -> Term = name:name() { Term::Name(name.text, Vec::new()) } / &[Kind::Number(_) | Kind::Symbol("(")] term:atom() { term }

    rule subscript() -> Vec<Node> = symbol("[") list:subscripts() symbol("]") { list }
    pub rule subscripts() -> Vec<Node> = sum() ++ symbol(",")

    rule fold(operand: rule<Node>, op: rule<Op>) -> Node
        = first:operand() tail:(op:op() right:operand() { (op, right) })* { tail.into_iter().fold(first, build_binary) }

    rule name() -> Name
        = n:spanned(<quiet!{ [Kind::Name(text)] { text } } / expected!("a name")>) { Name { text: n.0.clone(), span: n.1 } }
    rule quoted() -> String = quiet!{ [Kind::Quoted(text)] { text.clone() } }
    rule symbol(expected: &str) = quiet!{ [Kind::Symbol(symbol) if *symbol == expected] }
    rule node(term: rule<Term>) -> Node = t:spanned(<term()>) { Node { term: t.0, span: t.1 } }
    rule spanned<T>(inner: rule<T>) -> (T, Span) = start:position!() value:inner() end:position!() {
        (value, tokens[start].span.start..tokens[end - 1].span.end)
    }
}}

pub(super) fn parse_statements(text: &str) -> Result<Vec<Statement>> {
    let tokens = tokenize(text)?;
    let kinds: Vec<_> = tokens.iter().map(|token| &token.kind).collect();
    format::statements(&kinds, &tokens).map_err(|error| {
        let expected = error.expected.tokens().collect::<Vec<_>>().join(", or ");
        let index = error.location;
        let span = tokens.get(index).map_or(text.len()..text.len(), |token| token.span.clone());
        let previous = index.checked_sub(1).map(|previous| kinds[previous]);
        let message = match kinds.get(index) {
            Some(Kind::Symbol("...")) => "an ellipsis does not specify the number of values".into(),
            _ => format!("expected {expected}"),
        };
        FormatError::new(&span, message).with_help(suggest_fix(previous, kinds.get(index)))
    })
}

/// Parses the text after the `_` of a name, such as `i+1` or `i,j`. Spans are relative to `text`.
pub(super) fn parse_subscripts(text: &str) -> Option<Vec<Node>> {
    let tokens = tokenize(text).ok()?;
    format::subscripts(&Vec::from_iter(tokens.iter().map(|token| &token.kind)), &tokens).ok()
}

/// Returns the help text for a syntax error at the token `actual`, which follows `previous`.
fn suggest_fix(previous: Option<&Kind>, actual: Option<&&Kind>) -> &'static str {
    use Kind::{Name, Number, Relation, Symbol};
    match (previous, actual) {
        (Some(Symbol("]")), Some(Symbol("["))) => "write a matrix as rows: `repeat n { a[m] }`",
        (_, Some(Symbol("..."))) => {
            "write an array, such as `a[n]`, and constrain its elements by name: `1 <= a <= 100`"
        }
        (_, Some(Symbol(","))) => "separate the values on a line with spaces, not commas: `n m`",
        (_, Some(Symbol("|"))) => "join conditions with `or` or `and`, and write a length as `|s|`",
        (_, Some(Symbol(".."))) | (Some(Symbol("in")), _) => "write bounds as `1 <= x <= 100`",
        (Some(Relation(_)), _) => "the comparisons are `<`, `<=`, `=`, `!=`, `>=` and `>`",
        (_, Some(Symbol("repeat" | "either" | "and" | "or" | "as" | "in"))) => {
            "`repeat` and `either` must start a statement; `repeat`, `either`, `and`, `or`, `as` and `in` are keywords"
        }
        (Some(Name(_) | Symbol(";" | "{")) | None, Some(Number(_))) => {
            "put a literal number in quotes, such as `\"0\"`"
        }
        (Some(Number(_)), Some(Name(_))) => "multiply with `*`, and end a statement with `;`",
        _ => "a format looks like `n; repeat n { x y }; 1 <= n <= 100; 0 <= x, y <= 1e9`",
    }
}
