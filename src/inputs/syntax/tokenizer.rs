//! Tokenizes a format and checks that its brackets are balanced.

use super::ast::Relation::{self, Forward, Reversed};
use super::ast::SetLiteral;
use super::index_ranges::mark_index_ranges;
use super::normalize::NormalizedText;
use super::set_literal::{self, unescape};
use crate::model::Comparison::{Equal, Less, LessEqual, NotEqual};
use crate::model::{FormatError, Number, Result, Span, ensure};

/// This limit and `MAX_STATEMENT_TOKENS` bound the recursion depth of all later passes.
const MAX_BRACKET_DEPTH: usize = 24;
const MAX_STATEMENT_TOKENS: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Name(String),
    Number(Number),
    Quoted(String),
    SetLiteral(SetLiteral),
    Relation(Relation),
    /// Punctuation, an operator or a keyword. A line break is `;`.
    Symbol(&'static str),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// A raw lexer result. The content of `Quoted`, `Class` and `Set` is read from the unnormalized source later.
#[derive(Clone)]
enum Lexeme {
    Resolved(Kind),
    Quoted,
    Class,
    Set(Vec<Span>),
    /// An error message and its help text.
    Invalid(&'static str, &'static str),
    Unexpected,
}

use Lexeme::{Invalid, Resolved};

const SYMBOLS: [&str; 22] = [
    "repeat", "either", "or", "and", "as", "in", "..", "+", "-", "*", "/", "%", "^", "|", ",", ";", "(", ")", "[", "]",
    "{", "}",
];

fn parse_symbol(text: &str) -> Option<Lexeme> {
    SYMBOLS.into_iter().find(|&symbol| symbol == text).map(|symbol| Resolved(Kind::Symbol(symbol)))
}

peg::parser! { grammar lexer() for str {
    pub rule tokens() -> Vec<(Lexeme, Span)> = trivia() groups:(group:token_group() trivia() { group })* { groups.concat() }

    rule token_group() -> Vec<(Lexeme, Span)>
        = keyword:spanned(<in_keyword()>) space()* list:spanned(<set_literal()>) { vec![keyword, list] }
        / lexeme:spanned(<token()>) { vec![lexeme] }

    rule spanned(lexeme: rule<Lexeme>) -> (Lexeme, Span)
        = start:position!() lexeme:lexeme() end:position!() { (lexeme, start..end) }

    rule trivia() = (space() / "#" [^'\n']*)*
    rule space() = [' ' | '$' | '~'] / "\\" [',' | ';' | ':' | '!' | ' ' | '(' | ')']
        / "\\" ("left" / "right" / "quad" / "qquad" / "displaystyle" / "limits" / ['b' | 'B'] "ig" ['l' | 'r']?) !letter()
    rule letter() = ['a'..='z' | 'A'..='Z']
    rule digit() = ['0'..='9']
    rule name_char() = [c if c.is_alphabetic() || c.is_ascii_digit() || c == '_' || c == '\'']
    rule name_suffix() = (("_" / " _ ") "{" [^'}' | '\n']* "}" / " _ " name_char() !name_char() / name_char())*
    rule in_keyword() -> Lexeme = "\\"? "in" !name_char() { Resolved(Kind::Symbol("in")) }
    rule quoted() = "\"" ("\\" ['"' | '\\'] / [^'"' | '\n'])* "\""

    rule set_literal() -> Lexeme
        = "[" ("\\" [^'\n'] / [^']' | '\n'])* "]" { Lexeme::Class }
        / ("\\"? "{" / "\\lbrace") spans:(member() ** ",") set_end() { Lexeme::Set(spans) }

    rule set_end() = "\\right"? ("\\"? "}" / "\\rbrace")

    rule member() -> Span = padding() start:position!() (quoted() / bare_member()) end:position!() padding() { start..end }
    rule bare_member() = (!(padding() ("," / set_end())) [^'\n'])*
    rule padding() = ([' ' | '\n'] / "\\" [',' | ' '])*

    rule token() -> Lexeme
        = ("..." / "\\" ("ldots" / "dots" (['b' | 'c'] !letter())? / "cdots")) { Resolved(Kind::Symbol("...")) }
        / digit()*<1,3> ("," "0" digit()*<2> !digit() / " " digit()*<3> !digit()) ([',' | ' '] digit()*<3>)* {
            Invalid("a number cannot contain commas or spaces", "write `100000` or `1e5`")
        }
        / text:$(digit()+ (("\\," / "{,}") digit()*<3>)* ("." digit()+)? (['e' | 'E'] ['+' | '-']? digit()+)?) {
            let number = Number::parse(&text.replace(['\\', ',', '{', '}'], ""));
            number.map_or(Invalid("this number is too large", "values must fit in 64 bits"), |number| Resolved(Kind::Number(number)))
        }
        / relation:relation() { Resolved(Kind::Relation(relation)) }
        / text:$([c if c.is_alphabetic() || c == '_'] name_suffix()) {
            parse_symbol(text).unwrap_or_else(|| Resolved(Kind::Name(text.replace(" _ ", "_"))))
        }
        / "\\" ("mathrm" / "mathit" / "text" / "operatorname") "{" name:$(letter()+) "}" suffix:$(&("_" / " _ ") name_suffix())? {
            parse_symbol(name).unwrap_or_else(|| Resolved(Kind::Name(format!("{name}{}", suffix.unwrap_or_default().replace(" _ ", "_")))))
        }
        / in_keyword()
        / quoted() { Lexeme::Quoted }
        / "\\" ("times" / "cdot") !letter() { Resolved(Kind::Symbol("*")) }
        / "\\" ("lvert" / "rvert" / "vert") !letter() { Resolved(Kind::Symbol("|")) }
        / "\\" ['d' | 't']? "frac" !letter() { Resolved(Kind::Symbol("\\frac")) }
        / "\\" name:$("min" / "max") !letter() { Resolved(Kind::Name(name.into())) }
        / ("\\sum" / "∑") space()* "_" { Resolved(Kind::Symbol("\\sum_")) }
        / ("\\sum" !letter() / "∑") { Resolved(Kind::Symbol("\\sum")) }
        / "\\" "b"? "mod" !letter() { Resolved(Kind::Symbol("%")) }
        / "\\" ("land" / "wedge") !letter() { Resolved(Kind::Symbol("and")) }
        / "\\" ("lor" / "vee") !letter() { Resolved(Kind::Symbol("or")) }
        / "\\" ("{" / "lbrace") { Resolved(Kind::Symbol("(")) }
        / "\\" ("}" / "rbrace") { Resolved(Kind::Symbol(")")) }
        / "\\" letter()+ { Invalid("unsupported LaTeX command", "use ASCII operators, such as `<=`, `*` and `^`") }
        / "**" { Invalid("the power operator is `^`, not `**`", "write `10^5`") }
        / "&" "&"? { Invalid("`&` is not an operator", "write `and`") }
        / ("\n" / "." trivia() &("\n" / ![_])) { Resolved(Kind::Symbol(";")) }
        / "\"" [^'\n']* { Invalid("unterminated quoted text", "end it with `\"` on the same line") }
        / "'" { Invalid("text must be in double quotes", "write `\"text\"`") }
        / text:$(".." / [_]) { parse_symbol(text).unwrap_or(Lexeme::Unexpected) }

    rule relation() -> Relation
        = ("<=" / "\\" ("leqslant" / "leqq" / "leq" / "le") !letter()) { Forward(LessEqual) }
        / (">=" / "\\" ("geqslant" / "geqq" / "geq" / "ge") !letter()) { Reversed(LessEqual) }
        / ("!=" / "\\not" " "? "=" / "\\" ("neq" / "ne") !letter()) { Forward(NotEqual) }
        / ("<" / "&lt;" / "\\lt" !letter()) { Forward(Less) }
        / (">" / "&gt;" / "\\gt" !letter()) { Reversed(Less) }
        / "=" "="? { Forward(Equal) }
}}

pub(super) fn tokenize(text: &str) -> Result<Vec<Token>> {
    let source = NormalizedText::new(text);
    let lexemes = lexer::tokens(&source.text).expect("the last alternative of `token` matches any character");
    let mut tokens: Vec<Token> = Vec::new();
    for (lexeme, range) in lexemes {
        let span = source.to_source_span(range.clone());
        let get_content = || source.get_source(range.start + 1..range.end - 1);
        let kind = match lexeme {
            Resolved(kind) => kind,
            Lexeme::Quoted if let Some(keyword) = find_matches_keyword(&mut tokens) => {
                keyword.kind = Kind::Symbol("in");
                Kind::SetLiteral(SetLiteral::Regex(get_content().into()))
            }
            Lexeme::Quoted => Kind::Quoted(unescape(get_content())),
            Lexeme::Class => Kind::SetLiteral(set_literal::parse_class(get_content(), &span)?),
            Lexeme::Set(spans) => Kind::SetLiteral(set_literal::parse_set(&source, &spans, &span)?),
            Invalid(message, help) => return Err(FormatError::new(&span, message).with_help(help)),
            Lexeme::Unexpected => {
                let error = FormatError::new(&span, format!("unexpected character `{}`", &text[span.clone()]));
                return Err(error.with_help("put literal text in double quotes, and start a comment with `#`"));
            }
        };
        if tokens.last().is_some_and(|previous| is_implicit_product(previous, &kind, &span)) {
            tokens.push(Token { kind: Kind::Symbol("*"), span: span.start..span.start });
        }
        tokens.push(Token { kind, span });
    }
    match_brackets(&mut tokens)?;
    Ok(mark_index_ranges(&tokens))
}

/// Returns the last token if it is `matches` after an operand. Elsewhere, `matches` is an ordinary name.
fn find_matches_keyword(tokens: &mut [Token]) -> Option<&mut Token> {
    let [.., Token { kind: Kind::Name(_) | Kind::Symbol("]"), .. }, keyword] = tokens else { return None };
    matches!(&keyword.kind, Kind::Name(name) if name == "matches").then_some(keyword)
}

/// Whether a `*` is implied between `previous` and `next_kind`, as in `2n` and `(n-1)(n-2)`.
fn is_implicit_product(previous: &Token, next_kind: &Kind, span: &Span) -> bool {
    use Kind::{Name, Number, Symbol};
    previous.span.end == span.start
        && matches!((&previous.kind, next_kind), (Number(_), Name(_)) | (Number(_) | Symbol(")"), Symbol("(")))
}

/// Checks bracket balance, and converts the braces of `10^{5}`, `{10}^5` and `\frac{a}{b}` to parentheses.
fn match_brackets(tokens: &mut [Token]) -> Result<()> {
    // Per open bracket: its token index, its closing symbol, and the preceding symbol.
    let mut open_brackets: Vec<(usize, &str, &str)> = Vec::new();
    let (mut last_symbol, mut token_count) = ("", 0);
    let build_unclosed_error =
        |token: &Token, closer| FormatError::new(&token.span, "unclosed bracket").with_help(format!("add `{closer}`"));
    let message = format!("statement exceeds {MAX_STATEMENT_TOKENS} tokens or {MAX_BRACKET_DEPTH} nesting levels");
    for index in 0..tokens.len() {
        let mut symbol = if let Kind::Symbol(symbol) = tokens[index].kind { symbol } else { "" };
        token_count = if symbol == ";" { 0 } else { token_count + 1 };
        match (symbol, open_brackets.last().copied()) {
            ("(", _) => open_brackets.push((index, ")", last_symbol)),
            ("[", _) => open_brackets.push((index, "]", last_symbol)),
            ("{", _) => open_brackets.push((index, "}", last_symbol)),
            (")" | "]" | "}", Some((start, closer, prefix))) if closer == symbol => {
                open_brackets.pop();
                let next_kind = tokens.get(index + 1).map(|next| &next.kind);
                let is_group = matches!(prefix, "^" | "\\frac" | "numerator" | "\\sum_" | "+" | "-" | "*" | "/")
                    || start > 0 && matches!(tokens[start - 1].kind, Kind::Relation(_))
                    || matches!(next_kind, Some(Kind::Symbol("^") | Kind::Relation(_)));
                if symbol == "}" && is_group {
                    (tokens[start].kind, tokens[index].kind) = (Kind::Symbol("("), Kind::Symbol(")"));
                    symbol = if prefix == "\\frac" { "numerator" } else { symbol };
                }
            }
            (")" | "]" | "}" | ";", Some((start, closer @ (")" | "]"), _))) => {
                return Err(build_unclosed_error(&tokens[start], closer));
            }
            (")" | "]" | "}", _) => {
                let error = FormatError::new(&tokens[index].span, "unmatched closing bracket");
                return Err(error.with_help("remove it, or add the opening bracket"));
            }
            _ => {}
        }
        let is_within_limits = open_brackets.len() <= MAX_BRACKET_DEPTH && token_count <= MAX_STATEMENT_TOKENS;
        ensure(is_within_limits, &tokens[index].span, &message, "split it into several statements")?;
        last_symbol = symbol;
    }
    open_brackets.pop().map_or(Ok(()), |(start, closer, _)| Err(build_unclosed_error(&tokens[start], closer)))
}
