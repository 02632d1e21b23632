//! Interactive runs: a solution and an interactor connected by pipes.

use std::time::Duration;

use sandbox::{ExitReason, InteractiveRun, Job, Limit, Limits, Side};

use super::sandbox_fixture::{LIMITS, SandboxFixture};

const SHORT_IDLE_LIMITS: Limits = Limits { idle_time: Duration::from_millis(300), ..LIMITS };

fn run_interaction(limits: Limits, solution: &str, interactor: &str) -> InteractiveRun {
    let mut sandbox_fixture = SandboxFixture::new();
    let [solution, interactor] = [("solution", solution), ("interactor", interactor)]
        .map(|(name, script)| sandbox_fixture.build_file(sandbox_fixture.fixture.write_script(name, script)).program);
    let files = [("secret".into(), b"7\n".into())];
    let interactor = Job { files: &files, ..Job::new(&interactor, LIMITS) };
    sandbox_fixture.get_worker().run_interactive(Job::new(&solution, limits), interactor).unwrap()
}

#[test]
fn records_last_lines_of_long_interaction() {
    let query_script = "n=0; while [ $n -lt 5000 ]; do echo $n; read n; done";
    let interaction = run_interaction(SHORT_IDLE_LIMITS, query_script, "while read n; do echo $((n + 1)); done");
    for run in [&interaction.solution, &interaction.interactor] {
        assert_eq!((run.exit_reason, run.exceeded_limit), (ExitReason::Exited(0), None));
    }
    assert_eq!((interaction.first_to_exit, interaction.is_deadlocked), (Side::Solution, false));
    let last_lines: Vec<_> = interaction.last_lines[8..].iter().map(|line| (line.sender, &line.text[..])).collect();
    assert_eq!(last_lines, [(Side::Solution, &b"4999"[..]), (Side::Interactor, b"5000")]);
}

#[test]
fn solution_cannot_read_interactor_files() {
    let interaction = run_interaction(LIMITS, "read directory; cat secret $directory/secret", "pwd; cat secret; cat");
    assert_eq!(interaction.solution.stdout, b"");
    assert!(String::from_utf8_lossy(&interaction.solution.stderr).contains("Permission denied"));
    assert!(interaction.interactor.stdout.ends_with(b"\n7\n"));
}

#[test]
fn idle_time_counts_sleep_but_not_blocking_on_peer() {
    let blocked_run = run_interaction(SHORT_IDLE_LIMITS, "read answer", "sleep 0.6; echo 7");
    assert_eq!((blocked_run.solution.exceeded_limit, blocked_run.is_deadlocked), (None, false));
    let sleeping_run = run_interaction(SHORT_IDLE_LIMITS, "sleep 20", "read question");
    assert_eq!((sleeping_run.solution.exceeded_limit, sleeping_run.is_deadlocked), (Some(Limit::Idle), false));
}

#[test]
fn detects_deadlock_before_idle_limit() {
    let limits = Limits { idle_time: Duration::from_secs(30), ..LIMITS };
    let large_output_script = "head -c 1000000 /dev/zero";
    for (solution, interactor) in [("read answer", "read question"), (large_output_script, large_output_script)] {
        let interaction = run_interaction(limits, solution, interactor);
        assert_eq!((interaction.is_deadlocked, interaction.first_to_exit), (true, Side::Solution));
        assert_eq!(
            (interaction.solution.exceeded_limit, interaction.interactor.exceeded_limit),
            (Some(Limit::Idle), None)
        );
        assert!(interaction.solution.usage.wall_time < limits.idle_time);
    }
}

#[test]
fn records_first_exit_and_prevents_broken_pipe() {
    let late_output_script = "cat > /dev/null; seq 100000";
    let interaction = run_interaction(LIMITS, late_output_script, "exit 43");
    assert_eq!(
        (interaction.first_to_exit, interaction.solution.exit_reason),
        (Side::Interactor, ExitReason::Exited(0))
    );
    let interaction = run_interaction(LIMITS, "exit 3", late_output_script);
    assert_eq!(
        (interaction.first_to_exit, interaction.interactor.exit_reason),
        (Side::Solution, ExitReason::Exited(0))
    );
}

#[test]
fn propagates_early_stdout_close_to_peer() {
    let interaction = run_interaction(LIMITS, "echo 7; exec >&-; read verdict", "cat > /dev/null; echo right");
    assert_eq!((interaction.solution.exit_reason, interaction.is_deadlocked), (ExitReason::Exited(0), false));
}

#[test]
fn applies_output_limit_to_interaction() {
    let limits = Limits { output_bytes: 1000, ..LIMITS };
    let interaction = run_interaction(limits, "head -c 100000000 /dev/zero", "cat > /dev/null");
    assert_eq!((interaction.solution.exceeded_limit, interaction.solution.stdout.len()), (Some(Limit::Output), 1000));
}

#[test]
fn kills_solution_after_interactor_rejects() {
    let mut sandbox_fixture = SandboxFixture::new();
    let [solution, interactor] = [("solution", "sleep 3"), ("interactor", "exit 43")]
        .map(|(name, script)| sandbox_fixture.build_file(sandbox_fixture.fixture.write_script(name, script)).program);
    let (solution, interactor) = (Job::new(&solution, LIMITS), Job::new(&interactor, LIMITS));
    let is_rejection = |run: &sandbox::Run| run.exit_reason == ExitReason::Exited(43);
    let interaction = sandbox_fixture.get_worker().run_interactive_until(solution, interactor, is_rejection).unwrap();
    assert_eq!((interaction.first_to_exit, interaction.solution.exceeded_limit), (Side::Interactor, Some(Limit::Wall)));
}
