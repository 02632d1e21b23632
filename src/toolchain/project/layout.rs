//! The files of a project as passed to the compiler: UTF-8, with the entry file renamed to a standard name.

use std::path::{Path, PathBuf};

use common::text;

use super::data_files::DataFiles;
use super::source_map::{MappedFile, SourceMap};
use super::sources::Project;
use crate::languages::{JAVA_LAUNCHER_CLASS, JAVA_LAUNCHER_SOURCE, Language};
use crate::syntax::{JavaNames, Syntax};

#[derive(Default)]
pub struct Layout {
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The sources on the compiler's command line, entry file first.
    pub linked_files: Vec<String>,
    pub main_class: String,
    pub source_map: SourceMap,
}

impl Layout {
    pub fn new(project: &Project, language: &Language) -> Self {
        let sources = project.sources();
        let DataFiles { directory: data_directory, files: data_files, .. } = project.data_files();
        let get_relative_name = |name: &Path| match sources {
            [_] if data_files.is_empty() => name.file_name().unwrap_or_default().into(),
            _ => name.to_owned(),
        };
        let mut names: Vec<PathBuf> = project.files().map(|file| get_relative_name(&file.name)).collect();
        names.extend(data_files.iter().map(|(name, _)| data_directory.join(name)));
        // A directory named `main` would collide with the output executable.
        if names.iter().any(|name| name.parent().is_some_and(|directory| directory.starts_with("main"))) {
            names.iter_mut().for_each(|name| *name = Path::new("src").join(&name));
        }
        let mut layout = Self::default();
        for (index, source) in sources.iter().enumerate() {
            let is_java = language.syntax == Syntax::Java;
            let mut standard_name = language.source_name.clone();
            if language.needs_class_names() {
                let JavaNames { class, main_class } = JavaNames::parse(&source.text);
                standard_name = standard_name.replace("{class}", &class);
                if index == 0 {
                    layout.main_class = main_class;
                }
            }
            let extension = names[index].extension().unwrap_or_default().to_string_lossy();
            let standard_name = standard_name.replace("{extension}", &extension.to_lowercase());
            let standard_name = names[index].with_file_name(standard_name);
            let mut other_names = names[..index].iter().chain(&names[index + 1..]);
            let has_collision = other_names.any(|name| name.as_os_str().eq_ignore_ascii_case(&standard_name));
            if (is_java || index == 0 && !source.is_imported) && !has_collision {
                names[index] = standard_name;
            }

            let compiled_name = to_portable_path(&names[index]);
            if source.is_linked {
                layout.linked_files.push(to_argument(&compiled_name));
            }
            layout.files.push((compiled_name.clone().into(), source.apply_edits().into()));
            let original_name = to_portable_path(&get_relative_name(&source.file.name));
            let original_name = text::escape_control_chars(original_name.as_bytes());
            layout.source_map.0.push(MappedFile { compiled_name, original_name, text: source.text.clone() });
        }
        for (name, (_, bytes)) in names[sources.len()..].iter().zip(data_files.iter()) {
            // A scripted project also lists the file as a source, whose text is decoded.
            let name = PathBuf::from(to_portable_path(name));
            layout.files.retain(|(source_name, _)| *source_name != name);
            layout.files.push((name, bytes.clone()));
        }
        if language.uses_java_launcher() {
            let name = JAVA_LAUNCHER_CLASS.replace('.', "/") + ".java";
            layout.files.push((name.clone().into(), JAVA_LAUNCHER_SOURCE.into()));
            layout.linked_files.push(name);
        }
        layout
    }

    pub fn get_text(&self, source_index: usize) -> &str {
        &self.source_map.0[source_index].text
    }

    /// Returns the command-line argument that names the source at `source_index`.
    pub fn format_argument(&self, source_index: usize) -> String {
        to_argument(&self.source_map.0[source_index].compiled_name)
    }

    pub fn get_entry_name(&self) -> &str {
        &self.linked_files[0]
    }
}

/// The compiler would parse a leading `-` or `@` as an option.
fn to_argument(name: &str) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into() }
}

fn to_portable_path(name: &Path) -> String {
    let components: Vec<_> = name.iter().map(|component| text::decode(component.as_encoded_bytes())).collect();
    // A name from a zip may contain characters that Windows forbids, or that make the path absolute.
    let is_forbidden = |character: char| cfg!(windows) && (character < ' ' || r#"<>:"\|?*"#.contains(character));
    components.join("/").replace(is_forbidden, "_")
}
