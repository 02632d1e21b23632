//! Languages, toolchains and the build cache.

use std::fs;
use std::process::Command;

use crate::fixture::{Fixture, SEARCH_PATH, assert_contains, get_column, is_installed};
use crate::process::spawn_piped;
use crate::snapshot::{Snapshot, record_text};
use crate::submissions::record_gradebook;

const ANSWER_SOURCE: &str = "#include <stdio.h>\n#include \"inner/a.h\"\nint main() { printf(\"%d\", ANSWER); }";

/// Creates a `runner` command with a private cache and the fixture's `bin` directory first in `PATH`.
fn create_isolated_runner(fixture: &Fixture, args: &[&str]) -> Command {
    let mut command = fixture.create_runner(args);
    let search_path = format!("{}:{}", fixture.get_path("bin").display(), SEARCH_PATH.display());
    command.env("XIAOHA_CACHE", fixture.get_path("cache")).env("PATH", search_path);
    command
}

fn list_cached_builds(fixture: &Fixture) -> Vec<std::path::PathBuf> {
    fs::read_dir(fixture.get_path("cache/builds")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn create_header_fixture() -> Fixture {
    let fixture = Fixture::new();
    fixture.write_file("mine.c", ANSWER_SOURCE);
    fixture.write_file("inner/a.h", "#include \"../b.h\"");
    fixture.write_file("b.h", "#ifndef ANSWER\n#define ANSWER 7\n#endif");
    fixture
}

#[test]
fn rebuilds_when_source_header_flag_or_compiler_changes() {
    let fixture = create_header_fixture();
    let assert_exit_code = |exit_code| {
        drop(fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).assert_exit(exit_code))
    };
    assert_exit_code(0);
    let initial_build_count = list_cached_builds(&fixture).len();
    assert_exit_code(0);
    assert_eq!(list_cached_builds(&fixture).len(), initial_build_count);

    fixture.write_file("b.h", "#ifndef ANSWER\n#define ANSWER 8\n#endif");
    assert_exit_code(1);
    fixture.write_file(".config/xiaoha/languages.toml", "[c]\nflags = '-DANSWER=7'");
    assert_exit_code(0);
    fixture.write_script("bin/gcc", "exec /usr/bin/gcc \"$@\" -UANSWER");
    assert_exit_code(1);
    fixture.write_file("mine.c", ANSWER_SOURCE.replace("ANSWER", "7"));
    assert_exit_code(0);
}

#[test]
fn shared_cache_stays_bounded_and_rebuilds_corrupt_entries() {
    let fixture = create_header_fixture();
    let children: Vec<_> =
        (0..4).map(|_| spawn_piped(&mut create_isolated_runner(&fixture, &["sample", "mine.c"]))).collect();
    for runner in children {
        assert!(runner.wait_with_output().unwrap().status.success());
    }
    assert_eq!(list_cached_builds(&fixture).len(), 2, "expected the self-test program and the solution");

    for build_directory in list_cached_builds(&fixture) {
        fs::write(build_directory.join("main"), "truncated").unwrap();
    }
    fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).assert_exit(0);

    fixture.write_file("other.c", format!("{ANSWER_SOURCE}\n"));
    fixture
        .run_command(create_isolated_runner(&fixture, &["sample", "mine.c", "other.c"]).env("XIAOHA_CACHE_SIZE", "1K"))
        .assert_exit(0);
    assert!(list_cached_builds(&fixture).is_empty());
}

#[test]
fn runs_without_cache_or_home_directory() {
    let _snapshot = Snapshot::start();
    let fixture = create_header_fixture();
    let mut no_cache_command = fixture.create_runner(&["sample", "mine.c"]);
    let mut no_home_command = fixture.create_runner(&["sample", "mine.c"]);
    no_cache_command.env("XIAOHA_CACHE", fixture.get_path("mine.c/cache"));
    no_home_command.env_remove("XIAOHA_CACHE").env_remove("XDG_CACHE_HOME").env("HOME", fixture.get_path("missing"));
    for command in [&mut no_cache_command, &mut no_home_command] {
        fixture.run_command(command).record_stderr(0);
    }
}

#[test]
fn missing_or_broken_toolchain_is_not_compile_error() {
    let _snapshot = Snapshot::start();
    let fixture = create_header_fixture();
    fixture
        .run_command(fixture.create_runner(&["sample", "mine.c"]).env("PATH", fixture.get_path("bin")))
        .record_error();
    fixture.write_script("bin/gcc", "echo 'cannot execute cc1' >&2; exit 1");
    fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).record_error();
}

#[test]
fn builds_when_static_linking_is_unsupported() {
    let fixture = create_header_fixture();
    fixture.write_script("bin/gcc", "case \"$*\" in *-static*) exit 1;; esac; exec /usr/bin/gcc \"$@\"");
    fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).assert_exit(0);
}

#[test]
fn single_source_takes_one_compiler_call() {
    let fixture = create_header_fixture();
    fixture.write_file("snippet.c", "int unused(void) { return 0; }");
    fixture.write_script("bin/gcc", "case \" $* \" in *' -c '*) exit 1;; esac; exec /usr/bin/gcc \"$@\"");
    fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).assert_exit(0);
}

#[test]
fn custom_compile_command_without_object_files_links_several_sources() {
    let fixture = Fixture::new();
    fixture.write_file("mine.c", "int seven(void);\nint main() { printf(\"%d\", seven()); }");
    fixture.write_file("seven.c", "int seven(void) { return 7; }");
    fixture.write_script("bin/own-cc", "case \" $* \" in *' -c '*) exit 1;; esac; exec /usr/bin/gcc \"$@\"");
    fixture.write_file(".config/xiaoha/languages.toml", "[c]\ncompile = 'own-cc {source} -o main'");
    fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).assert_exit(0);
}

#[test]
fn deleting_cache_during_run_is_error() {
    let fixture = Fixture::new();
    fixture.write_file("languages.toml", "[sh]\nextensions = ['sh']\nrun = 'sh {build}/{source}'");
    fixture.write_file("mine.sh", format!("rm -r '{}'; echo 8", fixture.get_path("cache/builds").display()));
    let args = ["sample", "mine.sh", "--languages=languages.toml", "--no-sandbox", "--csv=grades.csv"];
    fixture.run_command(&mut create_isolated_runner(&fixture, &args)).assert_error_contains(&["cache was deleted"]);
    assert!(!fixture.get_path("grades.csv").exists());
}

#[test]
fn quoted_source_text_does_not_change_compile_error() {
    let fixture = Fixture::new();
    fixture.write_file("class/a.c", "int main() { missing; } // relocation overflow");
    fixture.write_file("class/b.c", "#error relocation overflow: No space left on device\nint main() {}");
    assert_eq!(get_column(&fixture.run_report(&["sample", "class"]).0, "verdict"), ["CE", "CE"]);
}

#[test]
fn shebang_requires_fallback_but_comment_does_not() {
    let fixture = Fixture::new();
    let settings = "[new]\nextensions = ['sh']\nsyntax = 'python'\nrun = 'sh {build}/{source}'\n\
        fallback = { language = 'old', shebang = 'old', when = 'legacy' }\n[old]\nextensions = []\n";
    fixture.write_file("missing.toml", format!("{settings}run = 'no-such-tool'"));
    fixture.write_file("installed.toml", format!("{settings}run = 'echo 8'"));
    fixture.write_file("shebang.sh", "#!/bin/old\necho 7");
    fixture.write_file("comment.sh", ": 'legacy' # legacy\necho 7");
    fixture.run_runner(&["sample", "shebang.sh", "--languages=missing.toml"]).assert_error_contains(&["no-such-tool"]);
    let (solutions, _) = fixture.run_report(&["sample", "comment.sh", "shebang.sh", "--languages=installed.toml"]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "WA"]);
}

#[test]
fn compiler_timeout_is_compile_error() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("languages.toml", "[sh]\nextensions = ['sh']\ncompile = 'sh {source} compile'\ncompile_time = '300ms'\nrun = 'sh {build}/{source}'");
    fixture.write_file("class/a.sh", "while :; do :; done");
    fixture.write_file("class/b.sh", "sleep 50");
    fixture.write_file("class/c.sh", "echo 7");
    let (solutions, stdout) = fixture.run_report(&["sample", "class", "--languages", "languages.toml"]);
    assert_eq!(get_column(&solutions, "verdict"), ["CE", "CE", "AC"]);
    for message in get_column(&solutions[..2], "message") {
        record_text("message", message);
        assert_contains(&stdout, &[message]);
    }
}

#[test]
fn custom_language_requires_only_extensions_and_run_command() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("mine.txt", "7");
    fixture.write_file("languages.toml", "[text]\nextensions = ['txt']\nrun = 'cat {build}/{source}'");
    fixture.run_runner(&["sample", "mine.txt", "--languages", "languages.toml"]).assert_exit(0);
    fixture.run_runner(&["sample", "mine.txt"]).record_error();
    fixture.write_file("languages.toml", "[c]\nflag = '-O0'");
    fixture.run_runner(&["sample", "mine.txt", "--languages", "languages.toml"]).record_error();
}

#[test]
fn resolves_interpreter_shim_once() {
    if !is_installed("python3") {
        return;
    }
    let fixture = Fixture::new();
    let (log_path, search_path) = (fixture.get_path("calls").display().to_string(), std::env::var("PATH").unwrap());
    fixture.write_script("bin/python3", &format!("echo >> '{log_path}'; PATH='{search_path}' exec python3 \"$@\""));
    fixture.write_file("mine.py", "print(7)");
    let script_path = fixture.write_script("script", "");
    fs::write(&script_path, "#!/usr/bin/env python3\nprint(7)").unwrap();
    fixture
        .run_command(&mut create_isolated_runner(
            &fixture,
            &["sample", "mine.py", &script_path, "--command", "cat | python3 mine.py"],
        ))
        .assert_exit(0);
    assert_eq!(fixture.read_file("calls"), "\n");
}

#[test]
fn precompiles_bits_stdcxx_and_allows_repeated_includes() {
    if !is_installed("g++") || cfg!(not(target_os = "linux")) {
        return;
    }
    let fixture = Fixture::new();
    // The system `bits/stdc++.h` takes seconds to precompile, and the `diagnostics` tests already cover that header.
    fixture.write_file("library/bits/stdc++.h", "#include <cstdio>");
    fixture.write_file("again.h", "#include <bits/stdc++.h>");
    let include_lines = "#include <bits/stdc++.h>\n#include <bits/stdc++.h>\n#include \"again.h\"";
    fixture.write_file("mine.cpp", format!("{include_lines}\nint main() {{ std::puts(\"7\"); }}"));
    // With -H, the compiler prefixes each precompiled header that it loads with "!".
    let header_check_script = "! grep -qs bits main.cpp || grep -q '^! .*gch' headers.log";
    fixture.write_script("bin/g++", &format!("/usr/bin/g++ -H \"$@\" 2> headers.log && {{ {header_check_script}; }}"));
    let mut runner = create_isolated_runner(&fixture, &["sample", "mine.cpp"]);
    fixture.run_command(runner.env("CPLUS_INCLUDE_PATH", fixture.get_path("library"))).assert_exit(0);
}

#[test]
fn runs_command_lines_in_current_directory() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_script("my dir/seven", "echo 7");
    fixture.write_file("seven.txt", "7");
    for command_line in
        ["'my dir/seven'", "sh './my dir/seven'", "cat <seven.txt|cat", "sh -c 'cat seven.txt; exit'", "N=7; echo $N"]
    {
        fixture.run_runner(&["sample", "--command", command_line]).assert_exit(0);
    }
    fixture.run_runner(&["sample", "--command", "./missing"]).record_error();
    fixture.run_runner(&["sample", "--command", "echo 'open"]).record_error();
}

#[test]
#[cfg(target_os = "linux")]
fn decodes_gbk_file_names_and_utf16_sources() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use crate::fixture::get_solution_path;

    let fixture = Fixture::new();
    let gbk_name = OsStr::from_bytes(b"class/\xd5\xc5\xc8\xfd.C");
    fixture.write_file(gbk_name, fs::read(get_solution_path("ac/解救 小哈.c")).unwrap());
    let utf16_units = "\u{feff}#include <stdio.h>\r\nint main() { puts(\"7\"); }".encode_utf16();
    fixture.write_file("class/-o utf16.c", utf16_units.flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let (solutions, _) = fixture.run_report(&["sample", "class"]);
    assert_eq!(get_column(&solutions, "name"), ["class/-o utf16.c", "class/张三.C"]);
    assert_eq!(get_column(&solutions, "verdict"), ["AC", "AC"]);
}

#[test]
fn allows_loading_user_locale() {
    if is_installed("g++") && std::path::Path::new("/usr/lib/locale/C.utf8").exists() {
        let fixture = Fixture::new();
        let main_source = r#"int main() { std::cout.imbue(std::locale("")); std::cout << 7; }"#;
        fixture.write_file("locale.cpp", format!("#include <iostream>\n{main_source}"));
        fixture.run_runner(&["sample", "locale.cpp"]).assert_exit(0);
    }
}

#[test]
fn reports_abort_after_output_compile_error_and_denied_read() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let grade_source = |name: &str, main_source: &str| {
        fixture.write_file(name, format!("#include <stdio.h>\nint main() {{ {main_source} }}"));
        fixture.run_runner(&["sample", name, "--csv=grades.csv"]).assert_exit(1);
        fixture.read_file("grades.csv")
    };
    record_gradebook(&grade_source("late.c", "puts(\"7\"); fflush(stdout); abort();"));
    assert_contains(&grade_source("echo.c", "gets(\"Error\");\nmissing;"), &["error: "]);
    fixture.write_file("unnamed", "7");
    let run_output = fixture.run_runner(&["sample", "--command", "cat un*"]);
    assert!(cfg!(not(target_os = "linux")) || run_output.stderr.contains("--allow-read"), "{run_output:?}");
}

#[test]
fn rebuilds_when_library_header_changes() {
    let fixture = Fixture::new();
    let library_directory = fixture.get_path("my library").display().to_string();
    let header_path = "my library/acl/inner/n.h";
    fixture.write_file("flag.toml", format!("[c]\nflags = \"-O2 '-I{library_directory}'\""));
    let format_source = |name: &str| format!("#include <{name}>\nint main() {{ printf(\"%d\", N); }}");
    fixture.write_file("mine.c", format_source("acl/inner/n.h") + "\n#ifdef SHADOWED\n#error\n#endif");
    fixture.write_file("absolute.c", format_source(&fixture.get_path(header_path).display().to_string()));
    for (answer, exit_code) in [(7, 0), (8, 1), (7, 0)] {
        fixture.write_file(header_path, format!("#define N {answer}"));
        let mut env_command = create_isolated_runner(&fixture, &["sample", "mine.c"]);
        env_command.env("C_INCLUDE_PATH", "my library");
        let flag_command = create_isolated_runner(&fixture, &["sample", "mine.c", "--languages=flag.toml"]);
        let allow_read_command =
            create_isolated_runner(&fixture, &["sample", "absolute.c", "--allow-read", &library_directory]);
        for mut command in [env_command, flag_command, allow_read_command] {
            let verdict = if exit_code == 0 { "AC" } else { "WA" };
            assert_contains(&fixture.run_command(&mut command).assert_exit(exit_code), &[verdict]);
        }
    }
    let build_count = list_cached_builds(&fixture).len();
    fixture.write_file("my library/notes.txt", "");
    fixture
        .run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c", "--languages=flag.toml"]))
        .assert_exit(0);
    assert_eq!(list_cached_builds(&fixture).len(), build_count);
    fixture.write_file("my library/stdc-predef.h", "#define SHADOWED");
    fixture
        .run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c", "--languages=flag.toml"]))
        .assert_exit(1);
    assert_contains(
        &fixture.run_command(&mut create_isolated_runner(&fixture, &["sample", "mine.c"])).assert_exit(1),
        &["CE"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn static_linking_allows_redefining_libc_symbols() {
    let fixture = Fixture::new();
    let custom_free_source = "void free(void *p) {} int main() { printf(\"%d\", 7); }";
    fixture.write_file("mine.c", format!("#include <stdio.h>\n{custom_free_source}"));
    fixture.run_runner(&["sample", "mine.c"]).assert_exit(0);
}

#[test]
fn counts_only_resident_pages_of_global_array() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let main_source = "int main() { a[9][9] = 7; printf(\"%d\", a[9][9]); }";
    fixture.write_file("mine.c", format!("volatile int a[10005][10005]; {main_source}"));
    fixture.run_runner(&["sample", "mine.c"]).record_stdout(0);

    fixture.write_file("stored.c", "int a[1 << 27] = {1}; int main() { return a[getchar()]; }");
    fixture.run_runner(&["sample", "stored.c"]).record_stdout(1);
}

#[test]
fn uses_active_virtual_environment() {
    if !is_installed("python3") {
        return;
    }
    let fixture = Fixture::new();
    let venv_status = fixture.create_command("python3").args(["-m", "venv", "--without-pip", "."]).status();
    assert!(venv_status.unwrap().success());
    let version_directory = fs::read_dir(fixture.get_path("lib")).unwrap().next().unwrap().unwrap().path();
    fixture.write_file(version_directory.join("site-packages/installed.py"), "N = 7");
    fixture.write_file("work/mine.py", "import installed\nprint(installed.N)");
    let script_path = fixture.write_script("work/script", "");
    fs::write(&script_path, "#!/usr/bin/env python3\nimport installed\nprint(installed.N)").unwrap();
    let command_flags = ["--command=python work/mine.py", "--command=cat | python3 work/mine.py"];
    fixture
        .run_command(create_isolated_runner(&fixture, &["sample", "work/mine.py", &script_path]).args(command_flags))
        .assert_exit(0);
    fixture.run_runner(&["sample", "work/mine.py"]).assert_exit(1);
}

#[test]
#[cfg(target_os = "linux")]
fn reports_runtime_blocked_by_ulimit_as_error() {
    if !is_installed("javac") {
        return;
    }
    let fixture = Fixture::new();
    let main_source = "public static void main(String[] a) { System.out.print(7); }";
    fixture.write_file("Mine.java", format!("class Mine {{ {main_source} }}"));
    fixture.run_runner(&["sample", "Mine.java"]).assert_exit(0);
    for solution in ["Mine.java", "--command=java Mine.java"] {
        let mut limited_shell = fixture.create_command("sh");
        let command_line = "ulimit -v 1500000 && exec \"$@\"";
        limited_shell.args(["-c", command_line, "sh", crate::fixture::RUNNER, "sample", solution]);
        // Root may be able to raise the limit, in which case the run succeeds.
        let run_output = fixture.run_command(&mut limited_shell);
        if run_output.exit_code != Some(0) {
            run_output.assert_error_contains(&["java", "ulimit -v 1500000"]);
        }
    }
}

#[test]
fn reports_missing_interpreter_as_error() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    let script_path = fixture.write_script("script", "");
    for shebang in ["#!/usr/bin/env no-such-shell", "#!/opt/no-such-shell"] {
        fs::write(&script_path, format!("{shebang}\necho 7")).unwrap();
        fixture.run_runner(&["sample", "script"]).record_error();
        fixture.run_runner(&["sample", "--command=./script"]).record_error();
    }
    if cfg!(target_os = "linux") {
        fs::create_dir(fixture.get_path("own")).unwrap();
        fs::copy("/bin/sh", fixture.get_path("own/shell")).unwrap();
        fs::write(&script_path, format!("#!{}\necho 7", fixture.get_path("own/shell").display())).unwrap();
        fixture.run_runner(&["sample", "script"]).record_error();
        fixture.run_runner(&["sample", "script", "--allow-read=own"]).assert_exit(0);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn detects_32_bit_executable() {
    let _snapshot = Snapshot::start();
    let fixture = Fixture::new();
    fixture.write_file("exit.s", ".globl _start\n_start: mov $1, %eax\nint $0x80\n");
    let compile_executable = |flags: &[&str]| {
        let mut compiler = fixture.create_command("cc");
        compiler.args(["-m32", "-nostdlib", "exit.s", "-o", "old"]).args(flags);
        assert!(compiler.status().unwrap().success());
    };
    compile_executable(&["-pie", "-Wl,--dynamic-linker=/lib/no-such-loader"]);
    fixture.run_runner(&["sample", "old"]).record_error();
    compile_executable(&["-static"]);
    fixture.run_runner(&["sample", "old"]).record_stdout(1);
}

/// Uses every `languages.toml` key that the first release documents.
#[test]
fn accepts_language_settings_of_first_release() {
    let fixture = create_header_fixture();
    let settings = r#"
        [c]
        extensions = ["c"]
        install = "gcc"
        source = "solution.c"
        headers = ["h"]
        compile = "sh -c 'gcc \"$@\" {source} -o main' sh {flags}"
        flags = "-O0 -std=c99 -Wall -Werror"
        prefer = ["-no-such-flag", "-s"]
        sanitize = "-g -fsanitize=address"
        run = "{build}/main"
        hello = "int main(void) { return 0; }"
        reads = ["share/gcc*"]
        env = ["LC_ALL=C"]
        time_factor = 2
        extra_memory = "1M"
        compile_time = "20s"
        too_large = ["relocation overflow"]
        out_of_memory = ["no memory"]
        crashed = ["crashed"]

        [c.prelude]
        when = "stdio"
        source = "p.sh"
        text = ": > p.h"
        compile = "/bin/sh {source}"
        flags = "-include {prelude}/p.h"

        [rust]
        flags = "--edition 2018"

        [python]
        locate = '''"$0" -c 'import sys; print(sys.executable)' | cat'''
        run = "python3 {build}/{source}"
    "#;
    fixture.write_file(".config/xiaoha/languages.toml", settings);
    let mut runner = fixture.create_runner(&["sample", "mine.c"]);
    if is_installed("rustc") && is_installed("python3") {
        runner.arg(fixture.write_file("mine.rs", "fn main() { print!(\"7\") }"));
        runner.arg(fixture.write_file("mine.py", "print(7)"));
    }
    fixture.run_command(&mut runner).assert_exit(0);
}
