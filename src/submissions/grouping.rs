//! Groups files by author.
//!
//! A directory is either one author's project or a class. Each child of a class belongs to one student, unless LMS
//! names group several children or the child is a nested class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use common::text;
use toolchain::{Languages, Project, SourceFile};

use crate::entries::{Entry, EntryKind, SkipReason};
use crate::file_names;
use crate::file_tree::{File, Node};
use crate::lms::{self, LmsName};
use crate::metadata::{Author, Platform};
use crate::roster::{RosterIndex, RowSet};

/// The minimum number of students with programs in a nested class directory.
const MIN_CLASS_SIZE: usize = 3;
/// A directory with more sources than this is a class, unless the sources are in `src`.
const MAX_PROJECT_SOURCES: usize = 100;
/// A directory with more programs than this is a class, even if a program uses a module.
const MAX_PROJECT_PROGRAMS: usize = 5;

/// The files that one student submitted.
#[derive(Default)]
pub struct Upload<'a> {
    pub author: Author,
    pub late_files: Vec<File<'a>>,
    /// The student's directory, or the LMS selector of the student's files.
    /// `None` for a standalone file in the class directory.
    pub directory: Option<String>,
    pub files: Vec<File<'a>>,
    /// The files associated with a standalone file: headers, or an executable's source.
    pub shared_files: Vec<File<'a>>,
    /// Whether the gradebook needs a row for this upload even if it contains no program.
    pub is_from_student: bool,
    /// Why this one of the author's attempts is not judged.
    pub skip_reason: Option<SkipReason>,
    /// Whether the directory could equally be a class in which one student uses another's file.
    pub may_be_class: bool,
}

pub struct SubmissionGrouper<'a> {
    pub languages: &'a Languages,
    /// The directory or zip given on the command line.
    pub root_path: &'a str,
    /// Decides which names are students', where the layout alone cannot.
    pub roster: Option<&'a RosterIndex<'a>>,
}

impl SubmissionGrouper<'_> {
    pub fn group_uploads<'a>(&self, directory: Node<'a>) -> Vec<Upload<'a>> {
        let children = directory.list_children();
        if let Some(lms_names) = self.parse_download(directory, &children, 1) {
            return self.group_download(directory, &children, lms_names);
        }
        let is_hidden = |child: &Node| !child.is_directory() && child.entries[0].kind.is_hidden();
        let is_candidate = |child: &&Node| child.has_code() || child.has_student_name() && !is_hidden(child);
        let candidates: Vec<_> = children.iter().filter(is_candidate).collect();
        if children.is_empty() || self.is_single_project(directory, &children) {
            return vec![Upload { may_be_class: self.may_be_class(&children), ..self.group_directory(directory) }];
        } else if let [only_child] = candidates[..]
            && only_child.is_directory()
            && only_child.has_code()
        {
            let siblings = children.iter().filter(|child| child.path != only_child.path);
            let siblings = self.group_class(directory, &siblings.copied().collect::<Vec<_>>());
            return self.group_uploads(*only_child).into_iter().chain(siblings).collect();
        }

        // One student may have three programs, so a majority of the directories must qualify as classes.
        let mut stem_counts: HashMap<&str, usize> = HashMap::new();
        for grandchild in children.iter().flat_map(|child| child.list_children()) {
            *stem_counts.entry(grandchild.get_stem()).or_default() += 1;
        }
        let is_class = |child: Node| {
            let grandchildren = child.list_children();
            let students = grandchildren.iter().filter(|node| {
                node.has_student_name()
                    && (node.is_directory() || stem_counts[node.get_stem()] == 1)
                    && self.has_entry_point(node.list_files_as(node.name))
            });
            grandchildren.len() >= MIN_CLASS_SIZE
                && students.take(MIN_CLASS_SIZE).count() == MIN_CLASS_SIZE
                && !self.is_single_project(child, &grandchildren)
        };
        let code_nodes = children.iter().filter(|child| child.has_code());
        let has_nested_classes = 2 * code_nodes.clone().filter(|child| is_class(**child)).count() > code_nodes.count();
        // If the roster lists none of the children, but several students inside one, the children are sections.
        let count_inner_students = |child: &Node| self.count_students(&child.list_children());
        let has_sections =
            self.count_students(&children) == 0 && children.iter().any(|child| count_inner_students(child) > 1);
        let (classes, students): (Vec<_>, Vec<_>) = children.iter().partition(|child| {
            self.parse_download(**child, &child.list_children(), 2).is_some()
                || has_nested_classes && is_class(**child)
                || has_sections && count_inner_students(child) > 0
        });
        let nested_uploads = classes.into_iter().flat_map(|class| self.group_uploads(class));
        nested_uploads.chain(self.group_class(directory, &students)).collect()
    }

    /// Treats each of `children` as one student's upload.
    fn group_class<'a>(&self, class: Node<'a>, children: &[Node<'a>]) -> Vec<Upload<'a>> {
        let is_standalone_header = |child: &Node| !child.is_directory() && child.has_only_headers();
        let mut headers: BTreeMap<&str, Vec<File>> = BTreeMap::new();
        for header in children.iter().filter(|child| is_standalone_header(child)) {
            headers.entry(header.get_stem()).or_default().extend(header.list_files_as(header.name));
        }
        // A file that is named after a student is never shared with the class.
        let stems: Vec<_> = children.iter().map(|child| child.get_stem()).collect();
        let owners: HashMap<_, _> = stems.iter().copied().zip(self.find_students(&stems)).collect();
        let has_numbered_programs =
            children.iter().any(|child| child.has_code() && file_names::has_student_number(child.get_stem()));
        let has_owner = |child: &Node| {
            owners[child.get_stem()].is_some()
                || has_numbered_programs && file_names::has_student_number(child.get_stem())
        };
        // `ann.h` is in Ann's upload if `ann.c` is a program. `queue.h` and `queue.c` are shared by all students.
        let is_library = |child: &Node| {
            let Some(headers) = headers.get(child.get_stem()) else { return false };
            // Parse the header as a source file to detect whether it defines `main`.
            let to_source = |header: &File<'a>| File { name: child.name.into(), entry: header.entry };
            matches!(child.entries, [Entry { kind: EntryKind::Source(_), .. }] if !child.is_directory())
                && !has_owner(child)
                && !self.has_entry_point(child.list_files_as(child.name))
                && !headers.iter().any(|header| self.has_entry_point(vec![to_source(header)]))
        };
        let programs = children.iter().filter(|child| child.has_code() && !is_library(child));
        let program_stems: HashSet<&str> = programs.map(|child| child.get_stem()).collect();
        let is_shared = |child: &&Node| {
            is_library(child)
                || is_standalone_header(child) && !program_stems.contains(child.get_stem()) && !has_owner(child)
                || child.has_only_headers() && !child.has_student_name() && child.is_directory()
        };
        let shared_files: Vec<File> =
            children.iter().filter(is_shared).flat_map(|child| child.list_files_as(child.name)).collect();
        let is_source = |child: &&Node| !child.is_directory() && matches!(child.entries[0].kind, EntryKind::Source(_));
        let sources: HashMap<_, _> = children.iter().filter(is_source).map(|child| (child.get_stem(), child)).collect();

        let create_upload = |child: &Node<'a>| {
            let is_from_student =
                (child.has_student_name() || child.is_skipped_archive()) && !program_stems.contains(child.get_stem());
            if child.is_directory() {
                return Upload { is_from_student, ..self.group_directory(*child) };
            }
            // Beside a single program, a hidden source is that author's.
            let is_from_student = is_from_student && (program_stems.len() > 1 || !child.entries[0].kind.is_hidden());
            let files = child.list_files_as(child.name);
            let shared_files = match child.entries[0].kind {
                EntryKind::Source(_) => {
                    let (stem, owner) = (child.get_stem(), &owners[child.get_stem()]);
                    let is_own = |other: &str| {
                        other == stem || owner.as_ref().is_some_and(|rows| rows.len() == 1) && owners[other] == *owner
                    };
                    let own_headers = headers.iter().filter(|(stem, _)| is_own(stem)).flat_map(|(_, files)| files);
                    let candidates = shared_files.iter().chain(own_headers);
                    candidates.filter(|file| file.name != child.name).cloned().collect()
                }
                EntryKind::Executable(_) => {
                    let fallback_source = sources.values().next().filter(|_| child.name == "a.out");
                    let source = sources.get(child.get_stem()).or(fallback_source);
                    source.map(|source| source.list_files_as(source.name)).unwrap_or_default()
                }
                _ => Vec::new(),
            };
            let author = self.create_author(child.get_stem(), class.path);
            Upload { author, files, shared_files, is_from_student, ..Upload::default() }
        };
        children.iter().map(create_upload).collect()
    }

    fn group_directory<'a>(&self, directory: Node<'a>) -> Upload<'a> {
        let parent = &directory.path[..directory.path.len().saturating_sub(directory.name.len() + 1)];
        let (author, files) = (self.create_author(directory.get_stem(), parent), directory.list_files_as(""));
        Upload { author, directory: Some(directory.path.into()), files, is_from_student: true, ..Upload::default() }
    }

    fn group_download<'a>(
        &self,
        directory: Node<'a>,
        children: &[Node<'a>],
        lms_names: Vec<Option<LmsName<'a>>>,
    ) -> Vec<Upload<'a>> {
        let mut students: HashMap<Author, BTreeMap<&str, Vec<_>>> = HashMap::new();
        let mut unmatched_nodes = Vec::new();
        for (&child, lms_name) in children.iter().zip(lms_names) {
            let Some(lms_name) = lms_name else {
                unmatched_nodes.push(child);
                continue;
            };
            let author = lms_name.to_author(&self.join_root(directory.path));
            students.entry(author).or_default().entry(lms_name.time).or_default().push((child, lms_name));
        }
        let mut uploads = self.group_class(directory, &unmatched_nodes);
        for (author, attempts) in students {
            // A later attempt with only a report does not replace a program.
            let ranks = attempts
                .iter()
                .map(|(time, nodes)| (nodes.iter().any(|(node, _)| may_contain_program(*node)), lms::parse_time(time)));
            let ranks: Vec<_> = ranks.collect();
            let is_unordered = ranks.contains(&(true, None)) && ranks.iter().filter(|rank| rank.0).count() > 1;
            for (rank, nodes) in ranks.iter().zip(attempts.into_values()) {
                let skip_reason = if is_unordered && rank.0 {
                    Some(SkipReason::UnorderedAttempts)
                } else {
                    (Some(rank) < ranks.iter().max()).then_some(SkipReason::Superseded)
                };
                uploads.push(Upload { skip_reason, ..group_attempt(author.clone(), nodes) });
            }
        }
        uploads
    }

    /// Returns the LMS names of `children`, or `None` if `directory` is not a download. A Google Forms download must
    /// have at least `min_author_count` authors, since one student's file may have such a name too.
    fn parse_download<'a>(
        &self,
        directory: Node,
        children: &[Node<'a>],
        min_author_count: usize,
    ) -> Option<Vec<Option<LmsName<'a>>>> {
        let names: Vec<_> = children.iter().map(|child| child.name).collect();
        let mut downloads = lms::parse_downloads(directory.get_stem(), &names);
        downloads.retain(|(platform, lms_names)| {
            // Input files such as `maze_5_4_a.txt` next to a student's program also match Canvas's pattern.
            let code_nodes = children.iter().zip(lms_names).filter(|(child, _)| child.has_code());
            let (lms_nodes, other_nodes): (Vec<_>, Vec<_>) = code_nodes.partition(|(_, lms_name)| lms_name.is_some());
            (!lms::has_loose_pattern(*platform) || other_nodes.len() < lms_nodes.len().max(1))
                && (*platform != Platform::GoogleForms
                    || self.is_forms_download(directory, lms_names, min_author_count))
        });
        downloads
            .into_iter()
            .map(|(_, lms_names)| lms_names)
            .min_by_key(|names| Reverse(names.iter().flatten().count()))
    }

    /// Distinguishes `sum - Ann Lee.c` from names that students choose, such as `Ann Lee - sum.c` and `1001 - Ann Lee.c`.
    fn is_forms_download(&self, directory: Node, lms_names: &[Option<LmsName>], min_author_count: usize) -> bool {
        let (stems, names): (Vec<_>, Vec<_>) =
            lms_names.iter().flatten().map(|name| (file_names::get_stem(&name.file_name), name.student_name)).unzip();
        let author_count = HashSet::<_>::from_iter(&names).len();
        if self.roster.is_none() {
            let is_full_name = |name: &&&str| (name.contains(' ') || !name.is_ascii()) && !file_names::is_generic(name);
            return author_count > 1 && 2 * names.iter().filter(is_full_name).count() > names.len();
        }
        let count_listed = |names: &[&str]| self.find_students(names).iter().flatten().count();
        author_count >= min_author_count
            && count_listed(&names) > count_listed(&stems)
            && count_listed(&[directory.get_stem()]) == 0
    }

    /// Returns the roster rows that each of `stems` denotes. Without a roster, every element is `None`.
    fn find_students(&self, stems: &[&str]) -> Vec<Option<RowSet>> {
        self.roster.map_or_else(|| vec![None; stems.len()], |roster| roster.find_students(stems))
    }

    /// Returns the number of different students that `nodes` are named after.
    fn count_students(&self, nodes: &[Node]) -> usize {
        let stems: Vec<_> = nodes.iter().map(|node| node.get_stem()).collect();
        HashSet::<_>::from_iter(self.find_students(&stems).into_iter().flatten()).len()
    }

    fn join_root(&self, path: &str) -> String {
        format!("{}/{path}", self.root_path).trim_end_matches('/').into()
    }

    fn create_author(&self, name: &str, directory: &str) -> Author {
        lms::identify_author(name, &self.join_root(directory))
    }

    /// Returns whether the roster shows that `directory` is one student's (`true`) or a class's (`false`).
    fn classify_by_roster(&self, directory: Node, children: &[Node]) -> Option<bool> {
        if self.count_students(&[directory]) == 0 {
            return (self.count_students(children) > 1).then_some(false);
        }
        // A class's directory may be named after a teaching assistant who is in the roster.
        let descendants = children.iter().flat_map(|child| child.list_children()).chain(children.iter().copied());
        (self.count_students(&Vec::from_iter(descendants.chain([directory]))) < MIN_CLASS_SIZE).then_some(true)
    }

    /// Returns true if `directory` has a `src` child, or if one of its few programs uses a module. Also true if every
    /// non-generic source is used, and there is one multi-file program or all have generic names such as `main.c`.
    fn is_single_project(&self, directory: Node, children: &[Node]) -> bool {
        if let Some(is_single_project) = self.classify_by_roster(directory, children) {
            return is_single_project;
        }
        let code_nodes: Vec<_> = children.iter().filter(|child| child.has_code()).collect();
        let student_nodes: Vec<_> = code_nodes.iter().filter(|child| child.has_student_name()).collect();
        if student_nodes.is_empty() && code_nodes.iter().any(|child| child.name == "src") {
            return true;
        } else if code_nodes.is_empty()
            || directory.entries.iter().filter(|entry| entry.kind.is_code()).count() > MAX_PROJECT_SOURCES
        {
            return false;
        }
        let programs = self.find_programs(directory.list_files_as(""));
        let contains_file = |child: &Node, file: &SourceFile| file.name.starts_with(child.name);
        let is_used = |child: &Node| programs.iter().flat_map(Project::files).any(|file| contains_file(child, file));
        let has_generic_name = |program: &Project| {
            let mut components = program.entry_file().name.iter().map(|component| component.to_string_lossy());
            components.all(|component| file_names::is_generic(file_names::get_stem(&component)))
        };
        let is_non_module_directory = |child: &Node| child.is_directory() && !child.has_module_layout();
        // Returns the other children that `program` uses, or none if any belongs to another student.
        let find_dependencies = |program: &Project| {
            let has_program_file = |child: &Node| program.files().any(|file| contains_file(child, file));
            let is_dependency = |child: &&Node| has_program_file(child) && !contains_file(child, program.entry_file());
            // `eve.c` with `ann/bfs.h` is two students. `maze.c` with `queue/queue.h` is one student.
            let has_other_author = |child: &&Node| {
                is_non_module_directory(child) && child.has_student_name() && !has_generic_name(program)
                    || self.has_entry_point(child.list_files_as(child.name))
            };
            let dependencies: Vec<_> = children.iter().filter(is_dependency).collect();
            if dependencies.iter().any(has_other_author) { Vec::new() } else { dependencies }
        };
        // A class may share `queue.h` and `queue.c`, so such a pair does not indicate a single project.
        let is_module = |dependency: &Node| {
            let is_matching_header = |node: &Node| node.has_only_headers() && node.get_stem() == dependency.get_stem();
            dependency.has_code() && !children.iter().any(is_matching_header)
        };
        let is_student_node =
            |child: &Node| file_names::has_student_number(child.get_stem()) || is_non_module_directory(child);
        let uses_module = programs.len() <= MAX_PROJECT_PROGRAMS
            && !student_nodes.iter().any(|child| is_student_node(child))
            && programs.iter().flat_map(find_dependencies).any(is_module);
        uses_module
            || student_nodes.iter().all(|child| is_used(child))
                && (programs.iter().all(has_generic_name)
                    || matches!(&programs[..], [program] if !find_dependencies(program).is_empty()))
    }

    /// Returns whether the `children` of a project have the layout of a class: a module and several programs, each a
    /// file whose name could be a student's.
    fn may_be_class(&self, children: &[Node]) -> bool {
        let files =
            children.iter().filter(|child| !child.is_directory() && child.has_code() && child.has_student_name());
        let is_program = |file: &&Node| self.has_entry_point(file.list_files_as(file.name));
        self.roster.is_none() && files.clone().count() >= MIN_CLASS_SIZE && files.filter(is_program).count() > 1
    }

    fn find_programs(&self, files: Vec<File>) -> Vec<Project> {
        let sources = files.iter().filter_map(|file| file.to_source_file(String::new()));
        Project::find_programs(sources.collect(), self.languages)
    }

    fn has_entry_point(&self, files: Vec<File>) -> bool {
        self.find_programs(files).iter().any(Project::has_entry_point)
    }
}

/// Returns whether `node` contains a source, a header, an executable or an archive that could not be read.
fn may_contain_program(node: Node) -> bool {
    let is_document = |entry: &Entry| matches!(entry.kind, EntryKind::Skipped(reason) if reason > SkipReason::Unused);
    !node.entries.iter().all(is_document)
}

/// `nodes` are the files and directories of one attempt.
fn group_attempt<'a>(author: Author, mut nodes: Vec<(Node<'a>, LmsName)>) -> Upload<'a> {
    let is_receipt = |(node, lms_name): &(Node, LmsName)| lms_name.file_name.is_empty() && node.name.ends_with(".txt");
    if !nodes.iter().all(is_receipt) {
        nodes.retain(|node| !is_receipt(node));
    }
    nodes.sort_by_key(|(_, lms_name)| Reverse(lms_name.upload_id));
    let names = restore_file_names(&nodes);
    let files = nodes.iter().zip(names).flat_map(|((node, _), name)| node.list_files_as(&name)).collect();
    let late_nodes = nodes.iter().filter(|(_, lms_name)| lms_name.is_late);
    let late_files = late_nodes.flat_map(|(node, _)| node.list_files_as(node.name)).collect();
    let (node, lms_name) = &nodes[0];
    let directory = Some([&node.path[..node.path.len() - node.name.len()], lms_name.selector].concat());
    Upload { author, late_files, directory, files, is_from_student: true, ..Upload::default() }
}

/// Returns the file names before Canvas's renaming. `nodes` is sorted newest first; earlier nodes take precedence.
fn restore_file_names(nodes: &[(Node, LmsName)]) -> Vec<String> {
    let read_source = |entry: &Entry| match &entry.kind {
        EntryKind::Source(path) | EntryKind::Header(path) => std::fs::read(path).ok(),
        _ => None,
    };
    let is_included = |name: &str| {
        let mut texts = nodes.iter().flat_map(|(node, _)| node.entries).filter_map(read_source);
        texts.any(|bytes| text::decode(&bytes).contains(&format!("\"{name}\"")))
    };
    let mut used_names = HashSet::new();
    let select_name = |(node, lms_name): &(Node, LmsName)| {
        let original_name = lms::strip_canvas_suffix(lms_name).filter(|_| !is_included(&lms_name.file_name));
        let candidates = original_name.into_iter().chain([lms_name.file_name.clone()]);
        let mut unused_names = candidates
            .filter(|name| if name.is_empty() { node.is_directory() } else { used_names.insert(name.clone()) });
        unused_names.next().unwrap_or(node.name.into())
    };
    nodes.iter().map(select_name).collect()
}
