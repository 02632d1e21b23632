//! Warm runs in a persistent runtime must match cold runs in results and sandboxing.
#![cfg(target_os = "linux")]

use std::fs;
use std::time::Duration;

use sandbox::{ExitReason, Job, Limit, Limits, Run};
use toolchain::Runnable;

use crate::fixture::{can_build, get_repo_path, get_solution_path};
use crate::sandboxing::sandbox_fixture::SandboxFixture;

fn create_job<'a>(executable: &'a Runnable, input: &'a str) -> Job<'a> {
    Job { input: input.as_bytes(), ..Job::new(&executable.program, executable.limits) }
}

/// Formats the parts of `run` that do not depend on when the process was killed.
fn summarize_run(run: &Run) -> String {
    let [stdout, stderr] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match run.exceeded_limit {
        Some(limit) => format!("{limit:?}"),
        None => format!("{:?} {stdout:?} {stderr:?} {:?}", run.exit_reason, run.output_files),
    }
}

/// Returns whether `job` can run in the persistent runtime. If so, asserts that the result matches a cold run.
#[track_caller]
fn compare_warm_and_cold_runs(sandbox_fixture: &mut SandboxFixture, executable: &Runnable, job: Job) -> bool {
    let Some(warm_run) = executable.try_run_persistent(sandbox_fixture.get_worker(), job).unwrap() else {
        return false;
    };
    let cold_run = sandbox_fixture.get_worker().run(job).unwrap();
    assert_eq!(summarize_run(&warm_run), summarize_run(&cold_run), "on {:?}", String::from_utf8_lossy(job.input));
    true
}

/// Runs `probe` in the persistent runtime on all `actions` twice, so each action also runs after every other action.
#[track_caller]
fn assert_warm_matches_cold(probe: &str, actions: &str) {
    if !can_build(probe) {
        return;
    }
    let mut sandbox_fixture = SandboxFixture::new();
    let executable = sandbox_fixture.build_file(get_repo_path(&format!("tests/probes/{probe}")));
    let (args, files) = (["a b".into(), String::new(), "迷".into()], [("given".into(), "7".into())]);
    let output_paths = ["written".into()];
    let jobs = actions.split_whitespace().map(|action| {
        (action, Job { args: &args, files: &files, output_files: &output_paths, ..create_job(&executable, action) })
    });
    let cold_runs: Vec<_> = jobs.map(|(action, job)| (action, job, sandbox_fixture.get_worker().run(job))).collect();
    for (action, job, cold_run) in cold_runs.iter().chain(&cold_runs) {
        let warm_run = executable.try_run_persistent(sandbox_fixture.get_worker(), *job).unwrap();
        assert_eq!(warm_run.as_ref().map(summarize_run), Some(summarize_run(cold_run.as_ref().unwrap())), "{action}");
    }
}

#[test]
fn warm_and_cold_runs_match_for_every_solution() {
    let mut sandbox_fixture = SandboxFixture::new();
    let case_paths = ["001", "014", "033"].map(|name| get_repo_path(&format!("cases/{name}.in")));
    let inputs = case_paths.map(|path| fs::read_to_string(path).unwrap());
    let mut program_count = 0;
    let directories = fs::read_dir(get_solution_path("")).unwrap();
    for entry in directories.flat_map(|directory| fs::read_dir(directory.unwrap().path())).flatten() {
        let path = entry.unwrap().path();
        let has_driver = path.extension().is_some_and(|extension| extension == "py" || extension == "java");
        let directory = path.parent().unwrap();
        if !has_driver || directory.ends_with("ce") || !can_build(&path) {
            continue;
        }
        let executable = sandbox_fixture.build_file(&path);
        let limits = Limits { output_bytes: 64 << 10, ..executable.limits };
        let exceeds_limit = ["tle", "mle", "ole"].iter().any(|verdict| directory.ends_with(verdict));
        for input in &inputs[..if exceeds_limit { 1 } else { inputs.len() }] {
            let is_warm = compare_warm_and_cold_runs(
                &mut sandbox_fixture,
                &executable,
                Job { limits, ..create_job(&executable, input) },
            );
            assert!(is_warm || directory.ends_with("mle"), "{path:?} fell back to a cold start");
        }
        program_count += 1;
    }
    assert!(program_count > 10 || !can_build("any.py"));
}

#[test]
fn python_warm_run_matches_exit_behavior_and_resets_state() {
    assert_warm_matches_cold(
        "mutate_state.py",
        "inspect mutate raise exit exit-with-message os-exit thread at-exit unclosed-stream \
         unclosed-file finalizer depth close raw",
    );
}

#[test]
fn java_warm_run_matches_exit_behavior_and_resets_state() {
    assert_warm_matches_cold(
        "MutateState.java",
        "inspect mutate throw throw-in-initializer exit exit-caught thread throw-in-thread \
         exit-in-thread unflushed close",
    );
}

#[test]
fn java_program_mutating_global_state_starts_cold() {
    if !can_build("Main.java") {
        return;
    }
    let mut sandbox_fixture = SandboxFixture::new();
    for statement in [
        r#"System.out.print(System.setProperty("seen", "yes"));"#,
        "java.util.Locale.setDefault(java.util.Locale.GERMANY);",
        "setDefaultUncaughtExceptionHandler(null);",
        "new java.io.FileOutputStream(java.io.FileDescriptor.out).write(55);",
        r#"new java.io.PrintWriter("file").close();"#,
        "System.out.write(55);",
    ] {
        let main_source = format!("public static void main(String[] a) throws Exception {{ {statement} }}");
        let executable =
            sandbox_fixture.build_source("Main.java", &format!("class Main extends Thread {{ {main_source} }}"));
        assert!(
            !compare_warm_and_cold_runs(&mut sandbox_fixture, &executable, create_job(&executable, "")),
            "{statement}"
        );
        let run = executable.run_persistent(sandbox_fixture.get_worker(), create_job(&executable, "")).unwrap();
        assert_eq!(run.exit_reason, ExitReason::Exited(0));
    }
}

#[test]
fn user_python_module_shadows_driver_import() {
    if !can_build("main.py") {
        return;
    }
    let mut sandbox_fixture = SandboxFixture::new();
    sandbox_fixture.fixture.write_file("heapq.py", "print('mine')");
    let executable = sandbox_fixture.build_source("main.py", "import heapq");
    let run = executable.run_persistent(sandbox_fixture.get_worker(), create_job(&executable, "")).unwrap();
    assert_eq!(run.stdout, b"mine\n");
}

#[test]
fn warm_python_run_exposes_only_the_modules_of_a_cold_start() {
    if !can_build("main.py") {
        return;
    }
    let mut sandbox_fixture = SandboxFixture::new();
    for source in [
        "import collections\nprint(hasattr(collections, 'abc'))\nimport typing\nprint(collections.abc.Sized)",
        "import sys\nprint(sorted(sys.modules))\nimport random, ctypes\nprint(ctypes.c_int(random.randint(1, 1)))",
    ] {
        let executable = sandbox_fixture.build_source("main.py", source);
        assert!(compare_warm_and_cold_runs(&mut sandbox_fixture, &executable, create_job(&executable, "")));
    }
}

/// A Python program that executes its stdin.
const EVALUATOR_SOURCE: &str = "import os, random, sys, time\nexec(sys.stdin.read())";

#[test]
fn warm_python_program_lacks_driver_privileges() {
    if !can_build("main.py") {
        return;
    }
    for landlock_version in [1, 99] {
        let mut sandbox_fixture = SandboxFixture::with_landlock(Some(landlock_version));
        let secret_path = sandbox_fixture.fixture.write_file("home/secret", "mine");
        // Vary the source, because repeated warm-run failures of one program would force cold starts.
        for (index, statement) in [
            "os.fork() or os._exit(0)",
            "os.posix_spawn('/bin/true', ['true'], {})",
            "os.kill(os.getppid(), 0)",
            &format!("open('{secret_path}')"),
            "open('../file', 'w')",
            "open(f'/pro' f'c/{os.getppid()}/mem', 'wb')",
            "[os.fstat(n) for n in range(3, 99) if os.path.exists(f'/dev/fd/{n}')][0]",
        ]
        .into_iter()
        .enumerate()
        {
            let executable = sandbox_fixture.build_source("main.py", &format!("{EVALUATOR_SOURCE} # {}", index.min(3)));
            assert!(compare_warm_and_cold_runs(&mut sandbox_fixture, &executable, create_job(&executable, "pass")));
            let run =
                executable.run_persistent(sandbox_fixture.get_worker(), create_job(&executable, statement)).unwrap();
            assert_eq!(run.exit_reason, ExitReason::Exited(1), "{statement}");
        }
    }
}

#[test]
fn concurrent_warm_programs_are_isolated() {
    if !can_build("main.py") {
        return;
    }
    let mut sandbox_fixture = SandboxFixture::new();
    let programs =
        [1, 2, 3].map(|index| sandbox_fixture.build_source("main.py", &format!("{EVALUATOR_SOURCE} # {index}")));
    let mut run_code = |index: usize, python_code: &str| {
        let run =
            programs[index].try_run_persistent(sandbox_fixture.get_worker(), create_job(&programs[index], python_code));
        String::from_utf8(run.unwrap().unwrap().stdout).unwrap()
    };
    let location_code = "open('note', 'w'); print(os.getppid(), os.path.abspath('note'), end='')";
    let locations = [0, 1, 2].map(|index| run_code(index, location_code));
    assert_eq!([0, 1, 2].map(|index| run_code(index, location_code)), locations);
    let other_file_path = locations[1].split_once(' ').unwrap().1;
    let read_code = format!("try: open('{other_file_path}')\nexcept PermissionError: print('denied')");
    assert_eq!(run_code(0, &read_code), "denied\n");
    assert_ne!(run_code(0, "print(random.random())"), run_code(0, "print(random.random())"));
}

#[test]
fn warm_run_enforces_limits_and_measures_own_usage() {
    for probe in ["mutate_state.py", "MutateState.java"].into_iter().filter(|probe| can_build(probe)) {
        let mut sandbox_fixture = SandboxFixture::new();
        let executable = sandbox_fixture.build_file(get_repo_path(&format!("tests/probes/{probe}")));
        let short_limit = Duration::from_millis(300);
        let mut run_action = |action, cpu_limit, idle_limit| {
            let limits = Limits { cpu_time: cpu_limit, idle_time: idle_limit, ..executable.limits };
            let job = Job { limits, ..create_job(&executable, action) };
            executable.try_run_persistent(sandbox_fixture.get_worker(), job).unwrap()
        };
        let long_limit = executable.limits.cpu_time;
        assert_eq!(run_action("cpu", short_limit, long_limit).unwrap().exceeded_limit, Some(Limit::Cpu), "{probe}");
        assert_eq!(run_action("sleep", long_limit, short_limit).unwrap().exceeded_limit, Some(Limit::Idle), "{probe}");
        assert_eq!(
            run_action("large-output", long_limit, long_limit).unwrap().exceeded_limit,
            Some(Limit::Output),
            "{probe}"
        );
        let [high_usage, low_usage] =
            ["allocate-50m", "inspect"].map(|action| run_action(action, long_limit, long_limit).unwrap().usage);
        assert!(
            high_usage.memory_bytes > 40 << 20 && low_usage.cpu_time < high_usage.cpu_time,
            "{probe}: {high_usage:?} {low_usage:?}"
        );
        assert_eq!(run_action("allocate-200m", long_limit, long_limit), None, "{probe}");
    }
}

#[test]
fn search_runs_warm_unless_run_command_is_overridden() {
    if !can_build("main.py") {
        return;
    }
    let fixture = crate::fixture::Fixture::new();
    // Only a cold start leads its process group, so `detect_driver.py` passes input 1 only in a warm run. Input 2 is
    // the slowest and wins the ties in length, so it is the only one that is repeated from a cold start.
    let source = "import os\nn = int(input())\nsum(range(5_000_000 * (n - 1)))\n\
                  print(7 if os.getpid() != os.getpgrp() or n == 2 else 8)";
    fixture.write_file("detect_driver.py", source);
    fixture.write_script("seven", "read n; echo 7");
    fixture.write_file("custom_run.toml", "[python]\nrun = 'python3 -S {build}/{source}'");
    let args = ["stress", "detect_driver.py", "--input-format=n; 1 <= n <= 2", "--oracle=seven", "--fail-fast"];
    fixture.run_runner(&args).assert_exit(0);
    fixture.run_runner(&[&args[..], &["--languages=custom_run.toml"]].concat()).assert_exit(1);
}
