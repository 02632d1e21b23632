//! A property test of grouping and matching, over seeded random classes in every download layout.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use common::CancellationToken;
use rand::RngExt;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use toolchain::{Languages, ProgramSource};

use crate::{Roster, Submissions};

const CLASSES_PER_LAYOUT: u64 = 6;
/// Each pair of names is spelled with the same letters.
const SIMILAR_NAMES: [[&str; 2]; 8] = [
    ["Li Wei", "Wei Li"],
    ["Li Nan", "Lin An"],
    ["王伟", "王伟"],
    ["Ann Lee", "Ann Lee"],
    ["José Ruiz", "Jose Ruiz"],
    ["Cy Ng", "cy ng"],
    ["Bob Wu", "Wu Bob"],
    ["Di Rao", "Di Rao"],
];
/// Each is in ascending order of time. As text, the first is not.
const BRIGHTSPACE_TIMES: [&str; 3] = ["Dec 28, 2026 930 AM", "Jan 5, 2027 912 PM", "Jan 5, 2027 1012 PM"];
const BLACKBOARD_TIMES: [&str; 3] = ["2026-12-28-09-30-00", "2027-01-05-21-12-00", "2027-01-05-22-12-00"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Layout {
    NamedFiles,
    NumberedFiles,
    Directories,
    /// The directories are separate arguments, as with `class/*`.
    MoodleArguments,
    Moodle,
    MoodleTeams,
    Canvas,
    Blackboard,
    Brightspace,
    GoogleForms,
    GitHub,
}
use Layout::*;

struct Student {
    name: &'static str,
    /// The ID in the LMS. The student number and the login are derived from it.
    id: usize,
    /// The student's ID, or the team's. Each source file records it.
    author_id: usize,
    is_listed: bool,
    attempt_count: usize,
    has_namesake: bool,
}

impl Layout {
    fn has_ids(self) -> bool {
        !matches!(self, NamedFiles | Directories | Brightspace | GoogleForms)
    }

    fn format_roster(self, students: &[&Student]) -> String {
        let header = match self {
            Moodle | MoodleArguments | MoodleTeams => "Identifier,Full name,Group",
            Canvas => "Student,ID,SIS User ID",
            Blackboard => "Name,Username",
            GitHub => "name,github_username",
            _ => "ID,Name",
        };
        let format_row = |Student { name, id, author_id, .. }: &&Student| match self {
            Moodle | MoodleArguments => format!("Participant {id},{name},"),
            MoodleTeams => format!("Participant {id},{name},Team {author_id}"),
            Canvas => format!("{name},{id},{}", id + 1),
            Blackboard | GitHub => format!("{name},{}", self.format_login(*id)),
            _ => format!("{},{name}", 1000 + id),
        };
        [header.into()].into_iter().chain(students.iter().map(format_row)).collect::<Vec<_>>().join("\n")
    }

    /// Some logins are suffixes of others.
    fn format_login(self, id: usize) -> String {
        let prefix = if self == Blackboard { "x_" } else { "x-" };
        format!("{}user{}", if id.is_multiple_of(2) { prefix } else { "" }, id.div_ceil(2))
    }

    /// Returns `None` if the layout cannot contain `file` in addition to the student's program.
    fn format_path(self, student: &Student, attempt: usize, file: &str) -> Option<String> {
        let (Student { name, id, author_id, .. }, login) = (student, self.format_login(student.id));
        let (stem, extension) = file.split_once('.')?;
        let upload_id = 900 + 2 * id + usize::from(extension == "h");
        Some(match self {
            NamedFiles | NumberedFiles if extension == "h" => return None,
            NamedFiles => format!("{name} ({id}).c"),
            NumberedFiles => format!("{}-{name}.c", 1000 + id),
            Directories => format!("{name} ({id})/{file}"),
            Moodle | MoodleArguments => format!("{name}_{id}_assignsubmission_file/{file}"),
            MoodleTeams => format!("Team {author_id}_{author_id}_assignsubmission_file_{file}"),
            Canvas => format!("{}_{id}_{upload_id}_{file}", name.to_lowercase().replace(' ', "")),
            Blackboard => format!("hw_1_{login}_attempt_{}_{file}", BLACKBOARD_TIMES[attempt]),
            Brightspace => format!("{id}-678 - {name} - {}/{file}", BRIGHTSPACE_TIMES[attempt]),
            GoogleForms => format!("{stem} - {name}({id}).{extension}"),
            GitHub => format!("hw-submissions/hw-{login}/{file}"),
        })
    }
}

fn generate_students(layout: Layout, rng: &mut ChaCha8Rng) -> Vec<Student> {
    let mut students = Vec::new();
    for (index, names) in SIMILAR_NAMES.iter().enumerate() {
        // Some students always have a unique name and submit, so that the directory is recognizable as a class.
        let is_regular = index >= 6;
        let has_namesake = !is_regular && rng.random_bool(0.7);
        let (is_listed, is_namesake_listed) = (has_namesake || is_regular || rng.random(), rng.random());
        for (&name, is_listed) in names.iter().zip([is_listed, is_namesake_listed]).take(1 + usize::from(has_namesake))
        {
            // Without IDs, an unlisted student is indistinguishable from a listed namesake who submitted nothing.
            let must_submit = is_regular || has_namesake && !is_namesake_listed && !layout.has_ids();
            let max_attempt_count = if matches!(layout, Blackboard | Brightspace) { 3 } else { 1 };
            let attempt_count =
                if must_submit || rng.random_bool(0.7) { rng.random_range(1..=max_attempt_count) } else { 0 };
            let id = students.len() + 1;
            let author_id = if layout == MoodleTeams { rng.random_range(1..=5) } else { id };
            students.push(Student { name, id, author_id, is_listed, attempt_count, has_namesake });
        }
    }
    students.shuffle(rng);
    students
}

/// Returns the `(author ID, attempt)` that each author's judged program must have.
fn write_class(layout: Layout, students: &[Student], class: &Path, rng: &mut ChaCha8Rng) -> BTreeSet<(usize, usize)> {
    let mut latest_attempts = BTreeSet::new();
    for student in students.iter().filter(|student| student.attempt_count > 0) {
        if !latest_attempts.insert((student.author_id, student.attempt_count - 1)) {
            continue;
        }
        let classmate = &students[rng.random_range(0..students.len())];
        // A file name may decide between namesakes, and a Google Forms download needs some ordinary file names.
        let is_misleading = rng.random_bool(0.5) && (layout != GoogleForms || !student.is_listed);
        let stem = match rng.random() {
            _ if !is_misleading => "main".into(),
            true if !student.has_namesake => (1000 + classmate.id).to_string(),
            _ => classmate.name.to_owned(),
        };
        for attempt in 0..student.attempt_count {
            for (file, code) in [(&*format!("{stem}.c"), "#include \"util.h\"\nint main() {}"), ("util.h", "int n;")] {
                let Some(path) = layout.format_path(student, attempt, file).map(|path| class.join(path)) else {
                    continue;
                };
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, format!("{code}\n//{} {attempt}", student.author_id)).unwrap();
            }
        }
    }
    latest_attempts
}

fn check_class(layout: Layout, seed: u64, languages: &Languages) {
    let (mut rng, directory) = (ChaCha8Rng::seed_from_u64(seed), tempfile::tempdir().unwrap());
    let (students, class) = (generate_students(layout, &mut rng), directory.path().join("class"));
    let expected_attempts = write_class(layout, &students, &class, &mut rng);
    let listed_students = Vec::from_iter(students.iter().filter(|student| student.is_listed));
    let (roster_text, roster_path) = (layout.format_roster(&listed_students), directory.path().join("roster.csv"));
    fs::write(&roster_path, &roster_text).unwrap();
    let roster = Roster::read(&roster_path).unwrap();
    let paths = match layout {
        MoodleArguments => class.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect(),
        _ => vec![class],
    };
    let cancellation = CancellationToken::default();
    let mut submissions =
        Submissions::read(&paths, Some(&roster), languages, &[], directory.path(), &cancellation).unwrap();
    submissions.class.set_roster(roster);

    let (mut judged_attempts, mut scored_rows) = (BTreeSet::new(), BTreeSet::new());
    for program in &submissions.programs {
        let metadata = submissions.class.get_metadata(&program.name).unwrap();
        let context = format!("{layout:?}, seed {seed}: {metadata:?}\n{roster_text}");
        let ProgramSource::Project(project) = &program.source else { panic!("{context}") };
        let parse_origin = |text: &str| {
            let (author_id, attempt) = text.rsplit_once("//")?.1.split_once(' ')?;
            author_id.parse::<usize>().ok().zip(attempt.parse::<usize>().ok())
        };
        let origins = Vec::from_iter(project.sources().iter().map(|source| parse_origin(&source.text).unwrap()));
        judged_attempts.insert(origins[0]);
        for &row in metadata.list_roster_rows() {
            assert_eq!(origins[0].0, listed_students[row].author_id, "another author's score; {context}");
            let file_count = if matches!(layout, NamedFiles | NumberedFiles) { 1 } else { 2 };
            assert_eq!(origins, vec![origins[0]; file_count], "files of several attempts or authors; {context}");
            scored_rows.insert(row);
        }
    }
    assert_eq!(judged_attempts, expected_attempts, "{layout:?}, seed {seed}");
    for (row, student) in listed_students.iter().enumerate() {
        let has_submission = expected_attempts.iter().any(|&(author_id, _)| author_id == student.author_id);
        let is_decidable = has_submission && (layout.has_ids() || !student.has_namesake);
        assert!(!is_decidable || scored_rows.contains(&row), "{layout:?}, seed {seed}: {} has no score", student.name);
    }
}

#[test]
fn scores_go_only_to_their_authors() {
    let languages = Languages::load(None).unwrap();
    let plain_layouts = [NamedFiles, NumberedFiles, Directories];
    let downloads = [MoodleArguments, Moodle, MoodleTeams, Canvas, Blackboard, Brightspace, GoogleForms, GitHub];
    for layout in plain_layouts.into_iter().chain(downloads) {
        (0..CLASSES_PER_LAYOUT).for_each(|seed| check_class(layout, 100 * layout as u64 + seed, &languages));
    }
}
