use super::Roster;
use crate::metadata::{Account, Author, Platform, RosterMatch, SubmissionMetadata};

fn create_metadata(name: &str, account: Option<Account>) -> SubmissionMetadata {
    let (upload_path, digest) = (name.into(), Some(blake3::hash(name.as_bytes())));
    let (name, file) = name.split_once('/').unwrap_or((name, "main.c"));
    let author = Author { name: name.into(), directory: "class".into(), account };
    SubmissionMetadata { author, file_name: file.into(), upload_path, digest, ..SubmissionMetadata::default() }
}

/// Returns each submission's row index, or `-` if unmatched, `?` if ambiguous, `!` if conflicting, `<` if outranked,
/// or the contradicting evidence.
fn match_rows(roster: &str, submissions: impl IntoIterator<Item = SubmissionMetadata>) -> String {
    let matches = Roster::parse(roster.as_bytes()).unwrap().match_submissions(&Vec::from_iter(submissions));
    let symbols = matches.iter().map(|roster_match| match roster_match {
        RosterMatch::Unique(row) => row.to_string(),
        RosterMatch::Unmatched => "-".into(),
        RosterMatch::Ambiguous(_) => "?".into(),
        RosterMatch::Conflicting(_) => "!".into(),
        RosterMatch::Outranked(_) => "<".into(),
        RosterMatch::Contradicted(_, contradiction) => format!("{contradiction:?}"),
        RosterMatch::Team(rows) => format!("{rows:?}"),
    });
    symbols.collect::<Vec<_>>().join(" ")
}

fn match_files(roster: &str, names: &[&str]) -> String {
    match_rows(roster, names.iter().map(|name| create_metadata(name, None)))
}

/// Matches each of `names` as the only submission.
fn match_each_file(roster: &str, names: &[&str]) -> String {
    names.iter().map(|name| match_files(roster, &[name])).collect::<Vec<_>>().join(" ")
}

fn from_moodle(name: &str, id: &str) -> SubmissionMetadata {
    create_metadata(name, Some(Account::new(Platform::Moodle, id)))
}

fn in_directory(directory: &str, name: &str) -> SubmissionMetadata {
    let mut metadata = create_metadata(name, None);
    metadata.author.directory = directory.into();
    metadata
}

#[test]
fn matches_by_id_login_or_name() {
    let roster = "No,Name,Email,Student ID\n1,\"Lee, Ann\",al7@u.example,0012345\n2,José Ruiz,jr@u.example,20002";
    let ann_names = ["Ann Lee", "lee_ann_maze", "AnnLee", "al7-hw1", "12345", "hw1_s0012345", "1"];
    assert_eq!(match_each_file(roster, &ann_names), "0 0 0 0 0 0 0");
    assert_eq!(match_each_file(roster, &["Jose\u{301} RUIZ", "２０００２", "upload3/20002.c"]), "1 1 1");
    assert_eq!(match_files(roster, &["ann", "al77", "lab-1", "123456", "zed/1.c"]), "- - - - -");
    let split_name_roster = "First name,Last name\nAnn,Lee\nAnn,Wu";
    assert_eq!(match_files(split_name_roster, &["wu_ann", "lee", "ann", "ann-jones"]), "1 0 ? -");
}

#[test]
fn rejects_ambiguous_matches() {
    let roster = "学号,姓名,班级\n2021001,张伟,一班\n2021002,张伟,一班\n2021003,张三,二班";
    let match_names = |names: &[&str]| match_files(roster, names);
    assert_eq!(match_names(&["2021002-张伟", "张三的作业", "张伟", "张伟/2021001.c"]), "1 2 ? 0");
    assert_eq!(match_names(&["2021001-张三", "2021001+2021003", "张三丰", "二班-王五"]), "? ? - -");
    assert_eq!(match_names(&["2021001", "2021999-张三", "张三-20270104"]), "0 Id 2");
    assert_eq!(match_files("姓名\n张伟\n李四", &["2021001张伟", "2021002张伟", "李四"]), "! ! 1");
}

#[test]
fn rejects_partial_name_match() {
    let match_names = |names: &[&str]| match_files("login,name\nann,Ann Lee\nbo,Bo Wu", names);
    assert_eq!(match_names(&["Ann Lee", "Mary Ann Lee", "hw1_Bo Wu"]), "0 - 1");
    assert_eq!(match_names(&["Mary Ann Lee/Mary Ann Lee.c", "bo_li"]), "- -");
    assert_eq!(match_names(&["Ann Lee rescue", "rescue_bo"]), "0 1");
}

#[test]
fn matches_lms_id_only_in_its_column() {
    let worksheet = "Identifier,Full name\nParticipant 7,Ann Lee\nParticipant 8,Ann Lee\nParticipant 9,Bo Wu";
    assert_eq!(match_rows(worksheet, [from_moodle("Ann Lee", "8"), from_moodle("Bo Wu", "10")]), "1 Id");
    let id_roster = "ID,Name\n8,Ann Lee\n7,Bo Wu";
    assert_eq!(match_rows(id_roster, [from_moodle("Ann Lee", "7"), from_moodle("Mary Bo Wu", "8")]), "0 -");

    let from_canvas = |name, id: &str| create_metadata(name, Some(Account::new(Platform::Canvas, id)));
    let gradebook = "Student,ID,SIS User ID\n    Points Possible,,\n\"Lee, Ann\",1001,1002\n\"Lee, Ann\",1002,1001";
    assert_eq!(match_rows(gradebook, [from_canvas("leeann", "1002"), from_canvas("leeannie", "1001")]), "2 1");

    let from_github = |login: &str| create_metadata(login, Some(Account::new(Platform::GitHub, login)));
    let classroom = "identifier,github_username\nAnn Lee,Ann-Lee\nAnn Li,annlee\nBo,bo";
    assert_eq!(match_rows(classroom, ["ann-lee", "annlee", "bo-wu", "annli"].map(from_github)), "0 1 - Id");
}

#[test]
fn separates_namesakes() {
    let roster = "ID,Name,Email\n1001,Li Nan,linan@u.example\n1002,Li Wei,lw7@u.example\n1003,王伟,";
    assert_eq!(match_files(roster, &["Li Nan", "Lin An", "Li Wei", "Wei Li"]), "0 - ! !");
    assert_eq!(match_files(roster, &["王伟", "王伟/sum.c"]), "! !");
    let unpacked_copy = SubmissionMetadata { upload_path: "王伟.zip".into(), ..create_metadata("王伟", None) };
    assert_eq!(match_rows(roster, [create_metadata("王伟", None), unpacked_copy]), "2 2");
    assert_eq!(match_files(roster, &["1009-Li Nan", "lw8 Li Wei"]), "Id Id");
    assert_eq!(match_rows(roster, [in_directory("A", "王伟"), in_directory("B", "王伟")]), "! !");
    assert_eq!(match_rows(roster, [in_directory("A", "linan"), in_directory("B", "linan")]), "! !");
    assert_eq!(match_rows(roster, [in_directory("A", "1003"), in_directory("B", "1003_v2")]), "2 2");
    assert_eq!(match_files(roster, &["1001-Li Nan", "1002-Zed Park", "1003-rescue"]), "0 Name 2");
}

#[test]
fn weaker_evidence_never_overrides_stronger() {
    let roster = "ID,Name\n1001,Ann Lee\n1002,Bob Wu\n1003,Cy Ng";
    assert_eq!(match_files(roster, &["1001", "Ann Lee", "Bob Wu/Cy Ng.c", "upload/1002.c"]), "0 < 1 <");
    assert_eq!(match_each_file(roster, &["Zed Park/Cy Ng.c", "1009/Cy Ng.c", "cy/1003.c"]), "Owner Owner 2");
    assert_eq!(match_rows(roster, [from_moodle("Zed Park/1003.c", "5")]), "Owner");
    let arguments = [("class/Ann Lee", "first"), ("class/Ann Lee", "second"), ("class/Zed Park", "Cy Ng")];
    assert_eq!(match_rows(roster, arguments.map(|(directory, name)| in_directory(directory, name))), "0 0 Owner");
    assert_eq!(match_rows(roster, [in_directory("class/Bob Wu", "Cy Ng")]), "?");
}

#[test]
fn document_does_not_contest_its_authors_program() {
    let match_with_document = |document, program| {
        let document = SubmissionMetadata { is_attachment: true, ..create_metadata(document, None) };
        match_rows("Name\nLi Wei", [document, create_metadata(program, None)])
    };
    assert_eq!(match_with_document("Li Wei report", "li_wei"), "0 0");
    assert_eq!(match_with_document("Li Wei report", "wei_li"), "! !");
}

#[test]
fn distinguishes_team_ids_from_participant_ids() {
    let worksheet = "Identifier,Full name,Group\nParticipant 7,Di Rao,Blue\nParticipant 8,Ann Lee,Red_1\n\
        Participant 9,Bo Wu,Red_1";
    let create_teams = || [from_moodle("Red 1", "7"), from_moodle("Blue", "8"), from_moodle("Green", "9")];
    assert_eq!(match_rows(worksheet, create_teams()), "[1, 2] [0] Name");
    assert_eq!(match_rows(&worksheet.replace("Group", "Status"), create_teams()), "Name Name Name");
    assert_eq!(match_rows(worksheet, [from_moodle("Blue", "1"), from_moodle("Blue", "2")]), "! !");
    assert_eq!(match_rows(worksheet, [from_moodle("Participant", "8")]), "1");
}

#[test]
fn parses_all_encodings_and_delimiters() {
    let utf8 = "学号,姓名\n2021001,张三\n2021002,李四\n";
    let utf16 = format!("\u{feff}{}", utf8.replace(',', "\t"));
    let variants = [
        format!("\u{feff}{}", utf8.replace('\n', "\r\n")).into_bytes(),
        encoding_rs::GBK.encode(utf8).0.into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("sep=;\n{}", utf8.replace(',', ";")).into(),
        format!("数据结构, 2027\n\n,\n{}", utf8.replace('\n', ",,\n,,\n")).into(),
    ];
    for variant in variants {
        let Roster { header, rows, .. } = Roster::parse(&variant).unwrap();
        assert_eq!(header, ["学号", "姓名"]);
        assert_eq!(rows, [["2021001", "张三"], ["2021002", "李四"]]);
    }
}

#[test]
fn decodes_short_windows_1252_and_gbk_rosters() {
    let western_names = ["Jürgen Müller", "José García", "Søren Møller", "Zoë Weiß", "Seán O’Brien", "Inês Araújo"];
    let western_rosters = western_names.map(|name| (encoding_rs::WINDOWS_1252, "ID,Name", name));
    let chinese_rosters = ["张三", "李四", "王芳", "陈梓涵"].map(|name| (encoding_rs::GBK, "学号,姓名", name));
    for (encoding, header, name) in western_rosters.into_iter().chain(chinese_rosters) {
        let roster = Roster::parse(&encoding.encode(&format!("{header}\r\n1001,{name}\r\n")).0).unwrap();
        assert_eq!(roster.rows, [["1001", name]]);
    }
    let roster = Roster::parse(&encoding_rs::GBK.encode("1001,张三\r\n1002,李四\r\n").0).unwrap();
    assert_eq!(roster.rows, [["1001", "张三"], ["1002", "李四"]]);
}

#[test]
fn accepts_missing_or_unknown_header() {
    assert_eq!(match_files("ann\nbob", &["bob", "ann"]), "1 0");
    assert_eq!(match_files("20001,ann\n20002,bob", &["bob"]), "1");
    assert_eq!(match_files("Kurssi\nNumero;Nimi\n20001;ann\n20002;bob", &["bob"]), "1");
}

#[test]
fn reports_cause_of_invalid_roster() {
    for (bytes, cause) in [
        ("PK\x03\x04", "save it as CSV"),
        ("", "no student"),
        ("id,name\n", "no student"),
        ("id,name\n1,\"Ann\n2,Bob\n", "never closed"),
        ("id,name,id,name\n1,Ann,2,Bob", "duplicate column `name`"),
    ] {
        let error = Roster::parse(bytes.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
