//! Finds the reachable `freopen` calls in a C or C++ source.

use super::preprocessor::PreprocessedSource;
use super::tokens::{iter_suffixes, strip_quotes};

/// The files to which a program redirects its standard streams. A non-literal argument is kept as source text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Redirections {
    pub stdin: Option<String>,
    pub stdout: Option<String>,
}

/// File arguments that do not redirect the stream.
const STANDARD_STREAM_NAMES: [&str; 6] = ["NULL", "nullptr", "0", "/dev/stdin", "/dev/stdout", "CON"];

impl Redirections {
    /// `predefined_macros` are the macros defined by compiler flags.
    pub fn parse<'t>(text: &'t str, predefined_macros: &[&'t str]) -> Self {
        let mut redirections = Self::default();
        if !text.contains("freopen") {
            return redirections;
        }
        let PreprocessedSource { code, macros, .. } = PreprocessedSource::new(text, predefined_macros);
        let mut bodies = find_function_bodies(&code);
        let count_occurrences = |name: &str| code.iter().filter(|&&token| token == name).count();
        let mut used_macros: Vec<_> = macros.iter().map(|(name, body)| (*name, &body[..])).collect();
        used_macros.sort();
        for (definitions, definition_count) in [(&mut bodies, 1), (&mut used_macros, 0)] {
            definitions.retain(|(_, body)| body.contains(&"freopen"));
            definitions.truncate(16);
            definitions.retain(|&(name, _)| name == "main" || count_occurrences(name) > definition_count);
        }
        for (_, body) in bodies.into_iter().chain(used_macros) {
            // `if (fopen("in.txt", "r")) freopen(…)` has no effect if the file does not exist.
            let is_guard = |suffix: &[&str]| matches!(suffix, ["if", "(", "fopen" | "getenv" | "access" | "argc", ..]);
            for suffix in iter_suffixes(body).take_while(|suffix| !is_guard(suffix)) {
                if let ["freopen", "(", arguments @ ..] = suffix {
                    redirections.record_call(&arguments[..arguments.len().min(64)]);
                }
            }
        }
        redirections
    }

    fn record_call(&mut self, arguments: &[&str]) {
        let mut arguments = arguments.split(|&token| token == ",");
        let file = arguments.next().unwrap_or_default();
        let file: String = file.iter().map(|token| strip_quotes(token).unwrap_or(token)).collect();
        match arguments.nth(1) {
            _ if STANDARD_STREAM_NAMES.contains(&&*file) => {}
            Some(["stdin", ..]) => self.stdin = Some(file),
            Some(["stdout", ..]) => self.stdout = Some(file),
            _ => {}
        }
    }

    pub fn has_redirection(&self) -> bool {
        self.stdin.is_some() || self.stdout.is_some()
    }
}

/// Returns the name and tokens of each top-level `name(…) {…}`.
fn find_function_bodies<'a, 't>(code: &'a [&'t str]) -> Vec<(&'t str, &'a [&'t str])> {
    let mut bodies = Vec::new();
    let (mut name, mut start, mut depth) = (None, 0, 0);
    for (index, suffix) in iter_suffixes(code).enumerate() {
        match (suffix, depth) {
            ([token, "(", ..], 0) => name = name.or(Some(*token)),
            ([";", ..], 0) => name = None,
            (["{", ..], 0) if name.is_some() => (start, depth) = (index, 1),
            (["{", ..], 1..) => depth += 1,
            (["}", ..], 2..) => depth -= 1,
            (["}", ..], 1) => {
                bodies.extend(name.take().map(|name| (name, &code[start..index])));
                depth = 0;
            }
            _ => {}
        }
    }
    bodies
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREOPEN_CALL: &str = r#"freopen("maze.in", "r", stdin);"#;

    fn find_stdin_file(source: &str) -> Option<String> {
        Redirections::parse(&source.replace("CALL", FREOPEN_CALL), &["ONLINE_JUDGE"]).stdin
    }

    #[test]
    fn detects_reachable_call() {
        for source in [
            "int main() { int n; CALL }",
            "#define LOCAL\nint main() {\n#ifdef LOCAL\nCALL\n#endif\n}",
            "int main() {\n#ifndef ONLINE_JUDGE\n#else\nCALL\n#endif\n}",
            "int main() {\n#if !defined(LOCAL) && 1\nCALL\n#endif\n}",
            "void open() { CALL } int main() { open(); }",
            "#define OPEN \\\n CALL\nint main() { OPEN }",
        ] {
            assert_eq!(find_stdin_file(source).as_deref(), Some("maze.in"), "{source}");
        }
    }

    #[test]
    fn ignores_unreachable_call() {
        for source in [
            "int main() { /*\nCALL\n*/ } // CALL",
            "int main() {\n#ifdef LOCAL\nCALL\n#endif\n}",
            "int main() {\n#ifndef ONLINE_JUDGE\n#if 1\nCALL\n#endif\n#endif\n}",
            "void open() { CALL } int main() {}",
            "#define OPEN CALL\nint main() {}",
            "int main() { if (fopen(\"maze.in\", \"r\")) CALL }",
            "int main() { freopen(\"log\", \"w\", stderr); freopen(NULL, \"rb\", stdin); }",
        ] {
            assert_eq!(find_stdin_file(source), None, "{source}");
        }
    }
}
