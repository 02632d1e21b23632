//! Classifies files and directories by their `/`-separated names.

/// Tokens that name a part of a project or a course, never a student.
const GENERIC_NAMES: &str = "main src source sources include includes inc lib libs common util utils \
    test tests testlib solution solutions app program project index code build bin out obj debug \
    release target x doc docs data case cases sample samples in input output result results log \
    readme license licence changelog note notes todo requirements makefile cmakelists dockerfile \
    pyvenv venv env gradle gradlew mvnw thumbs desktop report statement problem assignment homework \
    hw lab ex exercise task screenshot image images img grades feedback roster \
    源 源代码 代码 源码 源程序 未命名 报告 实验 实验报告 作业 题目 说明 截图 运行结果 成绩 名单";

/// The extensions of configuration files, test data and reports, which are never submitted as programs.
const AUXILIARY_EXTENSIONS: &str = "csv tsv xls xlsx json xml html toml yaml yml ini cfg lock log in out ans desc \
    sln vcxproj filters user dev layout win cbp depend iml cmake o obj";

/// The directories next to `pyvenv.cfg` in a Python virtual environment.
const VENV_DIRECTORIES: &str = "bin scripts lib lib64 include share etc man";

pub fn is_listed(token: &str, list: &str) -> bool {
    list.split(' ').any(|item| item.eq_ignore_ascii_case(token))
}

pub fn get_base_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// Returns whether `name` equals `directory` or is a descendant of it.
pub fn is_within(name: &str, directory: &str) -> bool {
    name.strip_prefix(directory).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('/'))
}

/// Returns the lowercase extension of `name`, or an empty string.
pub fn get_extension(name: &str) -> String {
    get_base_name(name).rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

/// Returns the base name without its extension: `ann` for `ann.c`, `ann.c.txt` and `ann.tar.gz`.
pub fn get_stem(file: &str) -> &str {
    let Some((stem, extension)) = get_base_name(file).rsplit_once('.') else { return get_base_name(file) };
    let Some((inner_stem, inner_extension)) = stem.rsplit_once('.') else { return stem };
    let is_compound = is_listed(inner_extension, "c cpp py java tar") && is_listed(extension, "txt gz xz bz2 zip");
    if is_compound { inner_stem } else { stem }
}

/// Returns the base name of `directory`, without the extension if it is a zip.
pub fn get_directory_stem(directory: &str) -> &str {
    if is_zip(directory) { get_stem(directory) } else { get_base_name(directory) }
}

pub fn is_zip(name: &str) -> bool {
    get_extension(name) == "zip"
}

pub fn is_unsupported_archive(name: &str) -> bool {
    is_listed(&get_extension(name), "rar 7z tar tgz gz xz bz2")
}

/// Returns whether `stem` contains only generic tokens, as `main`, `test2` and `lab_report` do.
pub fn is_generic(stem: &str) -> bool {
    let tokens = stem.split(|character: char| !character.is_alphabetic());
    let mut tokens = tokens.filter(|token| !token.is_empty()).peekable();
    // Four or more consecutive digits are a student ID, regardless of the other tokens.
    let has_id = stem.split(|character: char| !character.is_ascii_digit()).any(|digits| digits.len() >= 4);
    !has_id && tokens.peek().is_some() && tokens.all(|token| is_listed(token, GENERIC_NAMES))
}

pub fn is_auxiliary(file: &str) -> bool {
    is_listed(&get_extension(file), AUXILIARY_EXTENSIONS) && !has_student_number(get_stem(file))
}

/// Returns whether `stem` contains a number that is too long for a year or a test index.
pub fn has_student_number(stem: &str) -> bool {
    stem.split(|character: char| !character.is_ascii_digit()).any(|digits| digits.len() >= 5)
}

/// Detects the directories of npm, CMake and virtual environments, and caches such as Cargo's `target`.
pub fn is_tool_directory(directory: &str, path_exists: impl Fn(&str) -> bool) -> bool {
    let name = get_base_name(directory);
    let parent = &directory[..directory.len() - name.len()];
    let is_venv = |directory: &str| path_exists(&format!("{directory}pyvenv.cfg"));
    is_listed(name, "node_modules CMakeFiles site-packages")
        || name.starts_with("cmake-build-")
        || is_listed(name, VENV_DIRECTORIES) && is_venv(parent)
        // Some virtual environments contain `CACHEDIR.TAG`, but may also contain a student's programs.
        || path_exists(&format!("{directory}/CACHEDIR.TAG")) && !is_venv(&format!("{directory}/"))
}

/// Returns whether `executable`, found among a student's sources, is a build output or a build script.
pub fn is_build_artifact(executable: &str) -> bool {
    let mut directories = executable.split('/').rev().skip(1);
    get_base_name(executable) == "a.out"
        || get_extension(executable) == "exe"
        || is_listed(get_stem(executable), "gradlew mvnw configure build compile make run test")
        || directories.any(|directory| is_listed(directory, "build bin out debug release target dist"))
}
