//! How Moodle, Canvas and GitHub Classroom name what each student handed in.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::metadata::Account;

/// What a course system has put into the name of a file or a folder.
#[derive(Debug, PartialEq)]
pub struct LmsName<'a> {
    /// How the names of all this student's files begin.
    pub prefix: &'a str,
    pub student_name: &'a str,
    pub account: Account,
    pub is_late: bool,
    /// The name that the student gave the file. Empty for a folder.
    pub file_name: &'a str,
    /// Canvas's number for the file, which grows with each upload.
    pub upload_id: u64,
}

/// A label for each of a folder's `names` that a course system has made.
pub fn parse_lms_names<'a>(directory: &str, names: &[&'a str]) -> Vec<Option<LmsName<'a>>> {
    let canvas_names: Vec<_> = names.iter().map(|name| parse_canvas_name(name)).collect();
    if is_canvas_download(&canvas_names) {
        return canvas_names;
    }
    names.iter().map(|name| parse_moodle_name(name).or_else(|| parse_classroom_name(directory, name))).collect()
}

/// Whether a course system gave this name to a file of the student whom `prefix` stands for.
pub fn has_prefix(name: &str, prefix: &str) -> bool {
    name.starts_with(prefix)
        && parse_moodle_name(name).or_else(|| parse_canvas_name(name)).is_some_and(|lms_name| lms_name.prefix == prefix)
}

/// `Ann Lee_123_assignsubmission_file_main.c`, or a folder without the last part. A team's number
/// may be missing.
fn parse_moodle_name(name: &str) -> Option<LmsName<'_>> {
    let (prefix, suffix) = name.split_once("_assignsubmission_")?;
    let (student_name, id) = prefix.rsplit_once('_').unwrap_or((prefix, ""));
    let file_name = suffix.split_once('_').map_or("", |(_plugin, file_name)| file_name);
    Some(LmsName { prefix, student_name, account: Account::Moodle(id.into()), is_late: false, file_name, upload_id: 0 })
}

/// `leeann_LATE_123_4567_main.c`; `leeann_123_text.html`; or `anon_Ab3dE_4567_main.c`.
fn parse_canvas_name(name: &str) -> Option<LmsName<'_>> {
    static NAME_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:([^A-Z .]*?)_)??(LATE_|late_)?(\d+|anon_\w{5})_(?:(\d+)_(.+)|((?:text|link)\.html))$").unwrap()
    });
    // Most runs have no such name, and need not pay for the pattern.
    name.split('_').nth(2)?;
    let captures = NAME_PATTERN.captures(name)?;
    let get_group = |number| captures.get(number).map(|get_group| get_group.as_str());
    let id = get_group(3)?;
    Some(LmsName {
        prefix: &name[..captures.get(3)?.end()],
        student_name: get_group(1).or(id.starts_with("anon").then_some(id))?,
        account: Account::Canvas(id.into()),
        is_late: get_group(2).is_some(),
        file_name: get_group(5).or(get_group(6))?,
        upload_id: get_group(4).map_or(Some(0), |number| number.parse().ok())?,
    })
}

/// Names such as `hw_1_2021001_ann.c` have Canvas's shape too. In a real download no two files
/// share a number, and a user has one name.
fn is_canvas_download(lms_names: &[Option<LmsName>]) -> bool {
    let canvas_names: Vec<&LmsName> = lms_names.iter().flatten().collect();
    let mut upload_ids = HashSet::new();
    let accounts: HashSet<_> = canvas_names.iter().map(|lms_name| &lms_name.account).collect();
    let account_names: HashSet<_> =
        canvas_names.iter().map(|lms_name| (&lms_name.account, lms_name.student_name)).collect();
    canvas_names.iter().all(|lms_name| lms_name.upload_id == 0 || upload_ids.insert(lms_name.upload_id))
        && accounts.len() == account_names.len()
        && !canvas_names.iter().all(|lms_name| crate::file_names::is_generic(lms_name.student_name))
}

/// `maze-ann-lee`, in `maze-submissions`.
fn parse_classroom_name<'a>(directory: &str, name: &'a str) -> Option<LmsName<'a>> {
    let assignment = directory.strip_suffix("submissions").filter(|prefix| prefix.ends_with('-'))?;
    let student_name = name.strip_prefix(assignment).filter(|login| !login.contains('.'))?;
    let account = Account::GitHub(student_name.into());
    Some(LmsName { prefix: name, student_name, account, is_late: false, file_name: "", upload_id: 0 })
}

/// The name that a file had before Canvas made it unique, as `main-1.c` was `main.c`.
pub fn strip_canvas_suffix(lms_name: &LmsName) -> Option<String> {
    // From the eighth upload on, the addition is a UUID.
    static SUFFIX_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?)-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^.]+)$").unwrap()
    });
    let file_name = matches!(lms_name.account, Account::Canvas(_)).then_some(lms_name.file_name)?;
    SUFFIX_PATTERN.captures(file_name).map(|captures| format!("{}{}", &captures[1], &captures[2]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe_names(directory: &str, names: &[&str]) -> Vec<String> {
        let format_name = |LmsName { student_name, account, is_late, file_name, .. }| {
            format!("{student_name}|{account:?}|{is_late}|{file_name}")
        };
        parse_lms_names(directory, names)
            .into_iter()
            .map(|lms_name| lms_name.map(format_name).unwrap_or_default())
            .collect()
    }

    #[test]
    fn parses_canvas_names() {
        let names = [
            "leeann_LATE_12_345_my_1_2_maze.c",
            "de_la_cruzjosé_13_text.html",
            "LATE_anon_Ab3dE_346_main.c",
            "notes.txt",
        ];
        let expected = [
            r#"leeann|Canvas("12")|true|my_1_2_maze.c"#,
            r#"de_la_cruzjosé|Canvas("13")|false|text.html"#,
            r#"anon_Ab3dE|Canvas("anon_Ab3dE")|true|main.c"#,
            "",
        ];
        assert_eq!(describe_names("", &names), expected);
    }

    #[test]
    fn ignores_false_canvas_matches() {
        for names in [["maze_1_2_ann.c", "maze_1_2_bob.c"], ["hw_1_201_ann.c", "hw_1_202_bob.c"]] {
            assert_eq!(describe_names("", &names), ["", ""]);
        }
    }

    #[test]
    fn strips_only_canvas_suffixes() {
        let strip_suffix =
            |file_name| strip_canvas_suffix(&parse_canvas_name(&format!("ann_1_2_{file_name}")).unwrap());
        assert_eq!(strip_suffix("my-queue-2.cpp").unwrap(), "my-queue.cpp");
        let uuid_name = "main-0b1f6c1e-7a52-4c3e-9d10-5f2a8e6b4c77.c";
        assert_eq!(strip_suffix(uuid_name).unwrap(), "main.c");
        assert_eq!(strip_suffix("maze-2021001.c"), None);
    }
}
