//! Scans a Java source for declared classes, referenced classes and the main class.

use std::collections::{BTreeSet, HashMap};

use super::outline::{EntryPoint, Import, Outline};
use super::tokens::{
    Lexer, is_identifier, iter_suffixes, match_multiline_string, match_slash_comment, parse_dotted_name,
};

pub const LEXER: Lexer =
    Lexer { match_comment: match_slash_comment, match_literal: |text, _| match_multiline_string(text, "\"\"\"") };
/// The maximum nesting depth, parameter tokens and wildcard imports that are scanned.
const SCAN_LIMIT: usize = 32;

/// The class names that `javac` and `java` require.
#[derive(Debug, PartialEq)]
pub struct JavaNames {
    /// The public class, which determines the file name.
    pub class: String,
    /// The binary name, including the package and outer classes.
    pub main_class: String,
}

#[derive(Default)]
struct ClassTable<'t> {
    /// Ends with a dot, or is empty.
    package: String,
    public_class: Option<&'t str>,
    top_level_classes: Vec<&'t str>,
    class_names: BTreeSet<&'t str>,
    /// For each `main`: its enclosing classes, outermost first, and whether it has a `String[]` parameter.
    main_methods: Vec<(Vec<&'t str>, bool)>,
}

impl<'t> ClassTable<'t> {
    fn parse(tokens: &[&'t str]) -> Self {
        let mut table = Self::default();
        // For each open brace, the class whose body the brace starts, if any.
        let mut braces: Vec<Option<&str>> = Vec::new();
        let (mut pending_class, mut is_public) = (None, false);
        for suffix in iter_suffixes(tokens) {
            match *suffix {
                ["package", ref name @ ..] => table.package = parse_dotted_name(name).join(".") + ".",
                ["public", ..] if braces.is_empty() => is_public = true,
                ["class" | "interface" | "enum" | "record", name, ..] if is_identifier(name) => {
                    pending_class = Some(name);
                    table.class_names.insert(name);
                    table.top_level_classes.extend(braces.is_empty().then_some(name));
                    if std::mem::take(&mut is_public) {
                        table.public_class = table.public_class.or(Some(name));
                    }
                }
                [";", ..] => pending_class = None,
                ["{", ..] => braces.push(pending_class.take()),
                ["}", ..] => drop(braces.pop()),
                ["void", "main", "(", ref remainder @ ..] if braces.len() < SCAN_LIMIT => {
                    let mut parameters = remainder.iter().take(SCAN_LIMIT).take_while(|&&token| token != ")");
                    let has_string_parameter = parameters.any(|&token| token == "String");
                    let class_path: Option<Vec<_>> = braces.iter().copied().collect();
                    table.main_methods.extend(class_path.map(|class_path| (class_path, has_string_parameter)));
                }
                _ => {}
            }
        }
        table
    }
}

impl JavaNames {
    pub fn parse(source: &str) -> Self {
        let tokens: Vec<&str> = LEXER.tokenize(source).collect();
        let classes = ClassTable::parse(&tokens);
        // A class name that is too long for a file name is ignored; the compiler reports the error.
        let class = classes.public_class.filter(|name| name.len() < 200).unwrap_or("Main");
        let mut occurrence_counts = HashMap::new();
        for token in &tokens {
            *occurrence_counts.entry(token).or_insert(0) += 1;
        }
        // Prefers the public class, then `Main`, as judges do; then a class that no other class references.
        let best_main = classes.main_methods.iter().max_by_key(|(class_path, has_string_parameter)| {
            let is_class = |name| class_path[..] == [name];
            let is_unused = class_path.last().is_some_and(|name| occurrence_counts[name] == 1);
            (*has_string_parameter, is_class(class), is_class("Main"), class_path.len() == 1, is_unused)
        });
        let main_class = best_main.map(|(class_path, _)| class_path.join("$")).filter(|name| !name.is_empty());
        let main_class = classes.package + main_class.as_deref().unwrap_or(class);
        Self { class: class.into(), main_class }
    }
}

pub fn parse_outline(text: &str) -> Outline {
    let tokens: Vec<&str> = LEXER.tokenize(text).collect();
    let ClassTable { package, public_class, mut top_level_classes, mut class_names, main_methods } =
        ClassTable::parse(&tokens);
    let mut outline = Outline::default();
    if iter_suffixes(&tokens).any(|suffix| matches!(suffix, ["void", "main", "(", ..])) {
        outline.entry_point = EntryPoint::Declared;
        // The helper classes of a program are not exported to other programs.
        let has_main = |name| main_methods.iter().any(|(class_path, _)| class_path.first() == Some(&name));
        top_level_classes.retain(|&name| public_class == Some(name) || has_main(name));
    }
    outline.definitions.extend(top_level_classes.iter().map(|name| format!("{package}{name}")));

    let mut packages = vec![package];
    for suffix in iter_suffixes(&tokens) {
        let (["import", "static", name @ ..] | ["import", name @ ..]) = suffix else { continue };
        let components = parse_dotted_name(name);
        if name.get(2 * components.len()) != Some(&"*") {
            class_names.extend(components.last());
            outline.imports.push(Import::FromEntry(components.join("/") + ".java"));
        } else if components.first() != Some(&"java") && packages.len() < SCAN_LIMIT {
            packages.push(components.join(".") + ".");
        }
    }
    for suffix in iter_suffixes(&tokens).filter(|suffix| suffix[0] != ".") {
        let components = parse_dotted_name(&suffix[1..]);
        let Some(first_name) = components.first().filter(|name| !class_names.contains(*name)) else { continue };
        outline.references.extend(packages.iter().map(|package| format!("{package}{first_name}")));
        outline.references.extend((2..=components.len()).map(|count| components[..count].join(".")));
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_public_class_and_main_class() {
        for (source, class, main_class) in [
            ("package a.b; public final class 迷宫 { MAIN }", "迷宫", "a.b.迷宫"),
            ("class Note { } class Run { MAIN }", "Main", "Run"),
            ("public class A { static class B { MAIN } }", "A", "A$B"),
            ("class T { MAIN } public class A { MAIN }", "A", "A"),
            (r#"/* public class X { */ public class A { char c = '{'; String s = "\"}"; MAIN }"#, "A", "A"),
            ("class Helper { MAIN } class Main { MAIN }", "Main", "Main"),
            ("class T { MAIN } class Run { MAIN T t; }", "Main", "Run"),
            ("class T { void main(int n) {} } class Run { MAIN }", "Main", "Run"),
            ("public class A { static class T { MAIN } MAIN }", "A", "A"),
            ("public class A { \"", "A", "A"),
        ] {
            let source = source.replace("MAIN", "public static void main(String[] a) {}");
            let expected = JavaNames { class: class.into(), main_class: main_class.into() };
            assert_eq!(JavaNames::parse(&source), expected, "{source}");
        }
    }
}
