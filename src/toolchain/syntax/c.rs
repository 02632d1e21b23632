//! Scans a C or C++ source for its includes, its entry point and its unqualified global names.
//!
//! The names tell which files belong together before any compiler runs. The linker decides what is linked.

use super::outline::{EntryPoint, Outline};
use super::preprocessor::PreprocessedSource;
use super::tokens::{is_identifier, iter_suffixes};

pub fn parse_outline(text: &str) -> Outline {
    let source = PreprocessedSource::new(text, &["ONLINE_JUDGE"]);
    let mut outline = Outline { imports: source.includes, ..Outline::default() };
    // `depth` counts only the braces of function bodies and initializers.
    let (mut start, mut depth) = (0, 0_usize);
    for (index, suffix) in iter_suffixes(&source.code).enumerate() {
        let statement = &source.code[start..index];
        match (suffix, depth) {
            // Matched at any depth, so that a source with unbalanced braces still has an entry point.
            (["main" | "_tmain", "(", ..], _) => outline.entry_point = EntryPoint::Declared,
            (["}", ..], _) => depth = depth.saturating_sub(1),
            (["{", ..], 1..) => depth += 1,
            ([name, "(", ..], 1..) if is_identifier(name) && !source.macros.contains_key(name) => {
                outline.implicit_references.insert((*name).into());
            }
            (["{", ..], 0) if statement.contains(&"(") || statement.contains(&"=") => {
                record_names(&mut outline, statement, true);
                depth = 1;
            }
            ([";", ..], 0) => record_names(&mut outline, statement, false),
            _ => {}
        }
        if matches!(suffix[0], "{" | "}" | ";") {
            start = index + 1;
        }
    }
    outline
}

fn record_names(outline: &mut Outline, statement: &[&str], has_body: bool) {
    if matches!(statement, ["typedef" | "using" | "static", ..] | ["struct" | "class", _]) {
        return;
    }
    let mut declarators = statement.split(|token| ["(", "="].contains(token));
    let declarators = declarators.next().unwrap_or_default();
    let is_declaration = match statement.get(declarators.len()) {
        Some(&token) => token == "(" && !has_body,
        None => statement.contains(&"extern"),
    };
    let names = declarators.split(|&token| token == ",").filter_map(|declarator| {
        declarator.iter().take_while(|&&token| token != "[").filter(|token| is_identifier(token)).last()
    });
    let symbols = if is_declaration { &mut outline.references } else { &mut outline.definitions };
    symbols.extend(names.map(|&name| name.into()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinguishes_declarations_from_definitions() {
        let outline = parse_outline(
            "extern int n, grid[N][9]; int m = 1'000; static int own() { call(); }
             struct Queue { void push(int); bool empty() { return 1; } };
             namespace geo { double area(struct Box *); }
             Stack::~Stack() {} bool operator<(A a, A b) { return 0; } int step(enum dir d) {}",
        );
        assert_eq!(Vec::from_iter(&outline.definitions), ["Stack", "empty", "m", "operator", "step"]);
        assert_eq!(Vec::from_iter(&outline.references), ["area", "grid", "n", "push"]);
        assert_eq!(Vec::from_iter(&outline.implicit_references), ["call"]);
    }

    #[test]
    fn finds_entry_point_only_in_active_branch() {
        for (condition, is_active) in [
            ("0", false),
            ("LEVEL > 2", false),
            ("LEVEL >= 2 && !TEST", true),
            ("TEST != 0", false),
            ("__cplusplus < 201103L", false),
            ("__GNUC__ >= 4", true),
            ("TEST /* first\nsecond */ || LEVEL == 2", true),
        ] {
            let outline = parse_outline(&format!("#define LEVEL 2\n#if {condition}\nint main() {{}}\n#endif"));
            assert_eq!(outline.entry_point == EntryPoint::Declared, is_active, "{condition}");
        }
    }
}
