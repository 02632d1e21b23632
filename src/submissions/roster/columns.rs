//! Classifies roster columns by whether they identify students.

use std::collections::HashSet;

use super::tokens;
use crate::error::RosterError;
use crate::file_names::is_listed;

const NAME_HEADINGS: &str = "name fullname student studentname students names nombre 姓名 学生 学生姓名 名字 氏名";
const NAME_PART_HEADINGS: &str = "firstname lastname givenname familyname surname forename first last \
    vorname nachname prenom nom apellido apellidos 姓 名 姓氏";
const ID_HEADINGS: &str = "id no nr number idnumber studentid studentno studentnumber userid canvasid sisuserid \
    sisloginid identifier login username user netid github githubusername email emailaddress \
    matrikelnummer 学号 学号工号 学工号 编号 考号 座号 账号 用户名 邮箱";
/// A heading with one of these tokens marks a column of shared values or of other people's names.
const IGNORED_HEADINGS: &str = "class section group team status grade score mark marks points total note \
    notes comment comments feedback teacher instructor tutor partner major department date modified \
    gender solution verdict failure 班级 专业 学院 院系 成绩 分数 备注 性别 教师 小组 年级 状态";

pub type Row = Vec<String>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnKind {
    Name,
    /// A first or a last name.
    NamePart,
    /// A student number, a login or an email address.
    Id,
    /// The heading is not recognized, but most cells are distinct, like names or IDs.
    Unknown,
    Ignored,
}

impl ColumnKind {
    pub fn is_heading(cell: &str) -> bool {
        !matches!(Self::from_heading(cell), Self::Unknown | Self::Ignored)
    }

    fn from_heading(heading: &str) -> Self {
        let tokens = tokens::tokenize(heading);
        let lists = [(NAME_HEADINGS, Self::Name), (NAME_PART_HEADINGS, Self::NamePart), (ID_HEADINGS, Self::Id)];
        match lists.iter().find(|(list, _)| is_listed(&tokens.concat(), list)) {
            Some(&(_, kind)) => kind,
            None if tokens.iter().any(|token| is_listed(token, IGNORED_HEADINGS)) => Self::Ignored,
            None => Self::Unknown,
        }
    }

    pub fn classify_columns(header: &Row, rows: &[Row]) -> Result<Vec<Self>, RosterError> {
        let mut headings = HashSet::new();
        let classify_column = |(index, heading): (usize, &String)| {
            let kind = Self::from_heading(heading);
            if kind == Self::Name && !headings.insert(heading.trim().to_owned()) {
                return Err(RosterError::DuplicateColumn { heading: heading.clone() });
            }
            let cells = rows.iter().map(|row| row[index].trim());
            let distinct_cells: HashSet<_> = cells.filter(|cell| !is_blank(cell)).collect();
            let is_shared = kind == Self::Unknown && 2 * distinct_cells.len() <= rows.len();
            Ok(if is_shared { Self::Ignored } else { kind })
        };
        header.iter().enumerate().map(classify_column).collect()
    }
}

pub fn is_blank(cell: &str) -> bool {
    // `\x1a` is the DOS end-of-file marker.
    cell.chars().all(|character| character.is_whitespace() || character == '\x1a')
}
