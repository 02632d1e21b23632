//! In-process tests of the library's `Session`.

use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use common::event::{Event, Stage};
use common::verdict::Verdict;
use xiaoha::config::{GradeConfig, JudgingConfig, SessionConfig};
use xiaoha::settings::Settings;
use xiaoha::{CancellationToken, Error, Observer, Session};

use crate::fixture::{Fixture, RUNNER, get_solution_path, wait_until};

#[derive(Default)]
struct StageRecorder(Mutex<Vec<Stage>>);

impl Observer for StageRecorder {
    fn handle_event(&self, event: Event) {
        if let Event::StageStarted { stage, .. } = event {
            self.0.lock().unwrap().push(stage);
        }
    }
}

#[test]
fn session_grades_twice_cancels_a_third_run_and_grades_again() {
    let fixture = Fixture::new();
    let recorder = Arc::new(StageRecorder::default());
    let session_config = SessionConfig {
        // The third solution writes a file that the test polls.
        no_sandbox: true,
        languages_file: Some(fixture.write_file("languages.toml", "").into()),
        cache_directory: Some(fixture.get_path("cache")),
        launcher: Some(RUNNER.into()),
        ..SessionConfig::default()
    };
    let session = Session::new(session_config, recorder.clone());
    let grade_solution = |solution_path: &str, cancellation: &CancellationToken| {
        let settings = Settings { time_limit: Some(Duration::from_secs(20)), ..Settings::default() };
        let judging_config =
            JudgingConfig { solutions: vec![solution_path.into()], settings, ..JudgingConfig::default() };
        let config =
            GradeConfig { cases_path: fixture.get_path("sample"), case_names: Vec::new(), judging: judging_config };
        session.grade(&config, cancellation).map(|report| report.solutions[0].result.verdict)
    };

    let correct_solution = get_solution_path("ac/bfs.c");
    assert_eq!(grade_solution(&correct_solution, &CancellationToken::default()).unwrap(), Verdict::Accepted);
    let wrong_solution = get_solution_path("wa/counts_cells.c");
    assert_eq!(grade_solution(&wrong_solution, &CancellationToken::default()).unwrap(), Verdict::WrongAnswer);
    let run_stages = [Stage::CheckingCases, Stage::Building, Stage::Judging { solution_count: 1, case_count: 1 }];
    assert_eq!(*recorder.0.lock().unwrap(), [run_stages.clone(), run_stages].concat());

    let (start_marker, end_marker) = (fixture.get_path("started"), fixture.get_path("finished"));
    let script = format!(": > '{}'; sleep 5; : > '{}'", start_marker.display(), end_marker.display());
    let (sleeping_solution, cancellation) =
        (fixture.write_script("sleeping.sh", &script), CancellationToken::default());
    let result = thread::scope(|scope| {
        let grading_thread = scope.spawn(|| grade_solution(&sleeping_solution, &cancellation));
        wait_until("the solution has started", || start_marker.exists() || grading_thread.is_finished());
        cancellation.cancel();
        grading_thread.join().unwrap()
    });
    assert!(matches!(result, Err(Error::Cancelled(_))), "{result:?}");
    assert!(start_marker.exists() && !fs::exists(end_marker).unwrap(), "the running solution must be killed");

    assert_eq!(grade_solution(&correct_solution, &CancellationToken::default()).unwrap(), Verdict::Accepted);
}
