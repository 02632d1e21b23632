//! Collection of output files from a run's working directory.

use std::path::PathBuf;

use sandbox::{Job, Limit, Limits, Run};

use super::sandbox_fixture::{LIMITS, SandboxFixture};

fn collect_files(sandbox_fixture: &mut SandboxFixture, script: &str, names: &[&str]) -> std::io::Result<Run> {
    let program = sandbox_fixture.build_file(sandbox_fixture.fixture.write_script("writer", script)).program;
    let output_paths: Vec<PathBuf> = names.iter().map(Into::into).collect();
    let (directories, limits) = (["feedback".into()], Limits { output_bytes: 1000, ..LIMITS });
    sandbox_fixture.get_worker().run(Job {
        output_files: &output_paths,
        directories: &directories,
        ..Job::new(&program, limits)
    })
}

#[test]
fn collects_files_in_order_from_current_run_only() {
    let mut sandbox_fixture = SandboxFixture::new();
    let names = ["feedback/score", "missing", "./out"];
    let run = collect_files(&mut sandbox_fixture, "printf 7 > feedback/score; : > out", &names).unwrap();
    assert_eq!(run.output_files, [Some(b"7".into()), None, Some(Vec::new())]);
    assert_eq!(collect_files(&mut sandbox_fixture, "true", &names).unwrap().output_files, [None, None, None]);
    assert!(collect_files(&mut sandbox_fixture, "true", &["../out"]).is_err());
}

#[test]
fn collects_only_regular_files_without_following_links() {
    let mut sandbox_fixture = SandboxFixture::new();
    let secret_path = sandbox_fixture.fixture.write_file("home/secret", "mine");
    let script = format!(
        "ln {secret_path} hard; set -e; ln -s {secret_path} link; ln -s $(dirname {secret_path}) home; mkfifo fifo"
    );
    let names = ["hard", "link", "home/secret", "fifo", "feedback"];
    let run = collect_files(&mut sandbox_fixture, &script, &names).unwrap();
    assert_eq!((run.exit_reason, run.output_files), (sandbox::ExitReason::Exited(0), vec![None; 5]));
}

#[test]
fn applies_output_limit_to_collected_file() {
    let mut sandbox_fixture = SandboxFixture::new();
    for (byte_count, expected_limit) in [(1000, None), (1001, Some(Limit::Output))] {
        let run =
            collect_files(&mut sandbox_fixture, &format!("head -c {byte_count} /dev/zero > out"), &["out"]).unwrap();
        assert_eq!((run.exceeded_limit, run.output_files), (expected_limit, vec![Some(vec![0; 1000])]));
    }
}
