//! Flattens a package's tree of test groups into a list of subtasks.

use std::collections::{BTreeMap, BTreeSet};

use harness::problem::groups::{CaseScoring, ScoreMode, iter_ancestors};
use harness::problem::subtasks::{Scoring, Subtask};

use super::group_settings::{Aggregation, OnReject, Settings, SettingsTree};
use super::metadata::Metadata;
use super::yaml::TokenList;
use crate::error::{ScoringError, quote_token};

type Result<T> = std::result::Result<T, ScoringError>;

#[derive(Default)]
pub struct ScoringScheme {
    pub subtasks: Vec<Subtask>,
    /// The upper bound on the total score that the legacy `range` keys imply.
    pub max_score: Option<f64>,
    /// Keyed by the directories in which an output validator may assign scores.
    pub case_scorings: BTreeMap<String, CaseScoring>,
}

/// A directory under `data/`.
#[derive(Default)]
struct GroupNode {
    name: String,
    cases: Vec<String>,
    children: Vec<GroupNode>,
}

impl GroupNode {
    fn add_case(&mut self, case_name: &str) {
        let start = self.name.len() + usize::from(!self.name.is_empty());
        let Some(name_length) = case_name[start..].find('/') else { return self.cases.push(case_name.into()) };
        let name = &case_name[..start + name_length];
        if self.children.last().is_none_or(|last_child| last_child.name != name) {
            self.children.push(Self { name: name.into(), ..Self::default() });
        }
        self.children.last_mut().expect("`children` is not empty").add_case(case_name);
    }

    fn count_cases(&self) -> usize {
        self.cases.len() + self.children.iter().map(Self::count_cases).sum::<usize>()
    }

    fn format_title(&self) -> String {
        format!("the group {}", quote_token(format!("data/{}", self.name).trim_end_matches('/')))
    }

    /// Creates a subtask that contains all cases under this node.
    fn to_subtask(&self, score: f64, scoring: Scoring) -> Subtask {
        let (name, cases) = match &*self.name {
            "" => ("all", "*"),
            name => (name.strip_prefix("secret/").unwrap_or(name), name),
        };
        let (name, cases) = (name.into(), vec![cases.into()]);
        Subtask { name, score, cases, scoring, ..Subtask::default() }
    }
}

/// `case_names` must be sorted.
pub fn read_scoring(
    metadata: &Metadata,
    tree: &SettingsTree,
    case_names: &[String],
    has_validator: bool,
) -> Result<ScoringScheme> {
    if !metadata.is_scoring() {
        return Ok(ScoringScheme::default());
    }
    let mut root = GroupNode::default();
    case_names.iter().for_each(|name| root.add_case(name));
    let secret_group = root.children.iter().find(|child| child.name == "secret");
    let secret_group = secret_group.ok_or(ScoringError::NoSecretCases)?;
    // Draft versions between legacy and 2025-09 still use the legacy keys.
    let is_legacy = metadata.is_legacy() || tree.0.values().any(|settings| settings.find_legacy_key().is_some());
    for (name, settings) in &tree.0 {
        let is_case = case_names.contains(name);
        let is_scored_group = name == "secret" || secret_group.children.iter().any(|child| child.name == *name);
        let misplaced_key = settings.find_2025_key().filter(|_| is_legacy || !is_scored_group);
        if let Some(key) = misplaced_key.or(settings.find_legacy_key().filter(|_| is_case)) {
            return Err(ScoringError::MisplacedKey { key, name: name.clone() });
        }
    }
    let mut reader = ScoringReader { metadata, tree, has_validator, case_scorings: BTreeMap::new() };
    let (mut subtasks, max_score) = if is_legacy {
        reader.read_legacy_group(&root).map(|(subtasks, max_score)| (subtasks, Some(max_score)))?
    } else {
        (reader.read_2025_group(secret_group, true)?, None)
    };
    subtasks.retain(|subtask| subtask.name != "sample" || subtask.score > 0.0);
    Ok(ScoringScheme { subtasks, max_score, case_scorings: reader.case_scorings })
}

struct ScoringReader<'a> {
    metadata: &'a Metadata,
    tree: &'a SettingsTree,
    /// Whether the package has its own output validator.
    has_validator: bool,
    case_scorings: BTreeMap<String, CaseScoring>,
}

impl ScoringReader<'_> {
    /// In the 2025-09 version, `secret` may contain one level of groups.
    fn read_2025_group(&mut self, node: &GroupNode, is_secret: bool) -> Result<Vec<Subtask>> {
        let default_settings = Settings::default();
        let settings = self.tree.0.get(&node.name).unwrap_or(&default_settings);
        let default_aggregation = if is_secret { Aggregation::Sum } else { Aggregation::PassFail };
        let aggregation = settings.score_aggregation.unwrap_or(default_aggregation);
        let score = match &settings.max_score {
            None if is_secret => Some(100.0),
            tokens => tokens.as_ref().and_then(parse_last_number),
        };
        let score = score.ok_or_else(|| ScoringError::UnboundedScore { title: node.format_title(), key: "max_score" });

        let has_groups = is_secret && node.children.iter().any(|child| self.tree.0.contains_key(&child.name));
        if settings.score_mode.is_some_and(|mode| mode != ScoreMode::None)
            && (has_groups || aggregation == Aggregation::PassFail || !self.has_validator)
        {
            return Err(ScoringError::MisplacedKey { key: "score_mode", name: node.name.clone() });
        }
        let mut dependent_groups = vec![&*node.name];
        let mut subtasks = if has_groups && aggregation != Aggregation::PassFail {
            if !node.cases.is_empty() {
                return Err(ScoringError::MixedCasesAndGroups);
            }
            let groups = node.children.iter().map(|child| self.read_2025_group(child, false));
            let groups = groups.collect::<Result<Vec<_>>>()?.concat();
            let groups = if aggregation == Aggregation::Min { vec![self.merge_by_min(node, groups)?] } else { groups };
            let sum = sum_scores(&groups);
            if let Some(max_score) = score.ok().filter(|max_score| sum > max_score + 1e-6) {
                return Err(ScoringError::SumExceedsMaxScore { sum, max_score });
            }
            groups
        } else {
            let score = score?;
            let (scoring, max_points) = match aggregation {
                Aggregation::PassFail => (Scoring::All, None),
                Aggregation::Min => (Scoring::All, Some(score)),
                Aggregation::Sum => (Scoring::Each, Some(score / node.count_cases() as f64)),
            };
            let mode = settings.score_mode.unwrap_or(ScoreMode::Unspecified);
            self.case_scorings
                .extend(max_points.map(|max_points| (node.name.clone(), CaseScoring { max_points, mode })));
            dependent_groups.extend(node.children.iter().map(|child| &*child.name));
            vec![node.to_subtask(score, scoring)]
        };
        let required_groups = self.find_required_groups(dependent_groups);
        subtasks.iter_mut().for_each(|subtask| subtask.requires.extend(required_groups.iter().cloned()));
        Ok(subtasks)
    }

    /// Returns the transitive closure of `require_pass`, because a group that is not run counts as rejected.
    fn find_required_groups<'s>(&'s self, mut pending_names: Vec<&'s str>) -> BTreeSet<String> {
        let mut required_names = BTreeSet::new();
        while let Some(name) = pending_names.pop() {
            let direct_names = self.tree.0.get(name).into_iter().flat_map(|settings| &settings.require_pass.0);
            pending_names.extend(direct_names.filter(|&name| required_names.insert(name.clone())).map(String::as_str));
        }
        required_names
    }

    /// Emulates the legacy default grader, which supports any nesting depth. Also returns the group's maximum score.
    fn read_legacy_group(&mut self, node: &GroupNode) -> Result<(Vec<Subtask>, f64)> {
        let Grader { aggregation, tolerates_failures, stops_on_reject, children, .. } = self.parse_grader(node)?;
        let item_count = node.cases.len() + children.len();
        let range = self.tree.find_inherited(&node.name, |settings| &settings.range).and_then(parse_last_number);
        let mut subtasks = Vec::new();
        if !node.cases.is_empty() {
            let mut direct_subtask = self.read_legacy_cases(node, aggregation, item_count, range)?;
            if !node.children.is_empty() {
                direct_subtask.cases.clone_from(&node.cases);
            }
            subtasks.push(direct_subtask);
        }
        let (mut max_score, mut prerequisites) = (sum_scores(&subtasks), Vec::new());
        // With `ignore_sample`, the samples still run first, and a rejection can stop the judging.
        for (index, child) in node.children.iter().enumerate() {
            if children.iter().any(|scored_child| scored_child.name == child.name) {
                let (child_subtasks, child_max_score) = self.read_legacy_group(child)?;
                max_score += child_max_score;
                for mut subtask in child_subtasks {
                    subtask.requires.extend(prerequisites.iter().cloned());
                    subtasks.push(subtask);
                }
            }
            if stops_on_reject && index + 1 < node.children.len() {
                if self.parse_grader(child)?.needs_any_accepted {
                    let (title, name) = (node.format_title(), child.name.clone());
                    return Err(ScoringError::BreakAfterAnyAccepted { title, name });
                }
                prerequisites.extend(self.find_required_cases(child)?);
            }
        }

        match aggregation {
            "min" => subtasks = vec![self.merge_by_min(node, subtasks)?],
            "avg" => {
                subtasks.iter_mut().for_each(|subtask| subtask.score /= item_count as f64);
                max_score /= item_count as f64;
            }
            "max" if item_count > 1 => return Err(ScoringError::MaxAggregation { title: node.format_title() }),
            _ => {}
        }
        if stops_on_reject && aggregation != "min" {
            if !tolerates_failures {
                // A rejected group scores 0.
                let required_cases = self.find_required_cases(node)?;
                for subtask in &mut subtasks {
                    if children.is_empty() && !self.has_validator {
                        subtask.scoring = Scoring::All;
                    } else {
                        subtask.requires.extend(required_cases.clone());
                    }
                }
            } else if item_count > 1 && (!node.cases.is_empty() || aggregation == "avg") {
                return Err(ScoringError::SumUntilFailure { title: node.format_title() });
            }
        }
        let range = range.filter(|_| self.metadata.has_scoring_validator());
        max_score = max_score.min(sum_scores(&subtasks)).min(range.unwrap_or(f64::INFINITY));
        Ok((subtasks, max_score))
    }

    /// Returns the subtask for the cases directly in `node`, before any division for `avg`. `range` is the upper bound
    /// of the group's score, not of each case's.
    fn read_legacy_cases(
        &mut self,
        node: &GroupNode,
        aggregation: &str,
        item_count: usize,
        range: Option<f64>,
    ) -> Result<Subtask> {
        let accept_score = self.tree.find_inherited(&node.name, |settings| &settings.accept_score);
        let default_points = accept_score.map_or(Some(1.0), parse_last_number);
        let default_points =
            default_points.ok_or_else(|| ScoringError::InvalidAcceptScore { title: node.format_title() })?;
        let is_min = aggregation == "min";
        let (max_points, mode, score, scoring) = if self.metadata.has_scoring_validator() {
            let range =
                range.ok_or_else(|| ScoringError::UnboundedScore { title: node.format_title(), key: "range" })?;
            let max_points = if aggregation == "avg" { range * item_count as f64 } else { range };
            (max_points, ScoreMode::Legacy { default_points, is_capped: is_min }, max_points, Scoring::Sum)
        } else {
            (default_points, ScoreMode::Unspecified, default_points * node.cases.len() as f64, Scoring::Each)
        };
        self.case_scorings.insert(node.name.clone(), CaseScoring { max_points, mode });
        Ok(if is_min { node.to_subtask(max_points, Scoring::All) } else { node.to_subtask(score, scoring) })
    }

    /// Merges `subtasks` into one subtask with their minimum score.
    fn merge_by_min(&self, node: &GroupNode, subtasks: Vec<Subtask>) -> Result<Subtask> {
        if let [subtask] = &subtasks[..] {
            return Ok(subtask.clone());
        }
        let score = subtasks.iter().map(|subtask| subtask.score).fold(f64::INFINITY, f64::min);
        // The minimum of the credits gives the minimum of the scores only if partial credits have the same scale.
        let has_other_scale = |(name, scoring): (&String, &CaseScoring)| {
            self.has_validator && iter_ancestors(name).any(|name| name == node.name) && scoring.max_points > score
        };
        if subtasks.iter().any(|subtask| subtask.scoring != Scoring::All)
            || self.case_scorings.iter().any(has_other_scale)
        {
            return Err(ScoringError::MinOfSums { title: node.format_title() });
        }
        Ok(Subtask {
            cases: subtasks.iter().flat_map(|subtask| subtask.cases.clone()).collect(),
            requires: subtasks.iter().flat_map(|subtask| subtask.requires.clone()).collect(),
            ..node.to_subtask(score, Scoring::All)
        })
    }

    fn parse_grader<'n>(&self, node: &'n GroupNode) -> Result<Grader<'n>> {
        let flags = self.tree.find_inherited(&node.name, |settings| &settings.grader_flags);
        let on_reject = self.tree.find_inherited(&node.name, |settings| &settings.on_reject);
        let (mut accepts_always, mut accepts_any) = (false, false);
        let mut grader = Grader {
            aggregation: "sum",
            tolerates_failures: false,
            needs_any_accepted: false,
            stops_on_reject: on_reject != Some(&OnReject::Continue),
            children: node.children.iter().collect(),
        };
        for flag in flags.iter().flat_map(|flags| &flags.0) {
            let aggregation = ["sum", "avg", "min", "max"].into_iter().find(|name| name == flag);
            match (&**flag, aggregation) {
                (_, Some(aggregation)) => grader.aggregation = aggregation,
                ("accept_if_any_accepted", _) => accepts_any = true,
                ("ignore_sample", _) => grader.children.retain(|child| child.name != "sample"),
                // The last verdict mode applies.
                ("always_accept" | "worst_error" | "no_errors" | "first_error", _) => {
                    accepts_always = flag == "always_accept"
                }
                _ => return Err(ScoringError::UnknownGraderFlag { title: node.format_title(), flag: flag.clone() }),
            }
        }
        grader.needs_any_accepted = accepts_any && !accepts_always && node.count_cases() > 1;
        grader.tolerates_failures = accepts_always || grader.needs_any_accepted;
        Ok(grader)
    }

    /// Returns the cases and directories in which any failure rejects `node`.
    fn find_required_cases(&self, node: &GroupNode) -> Result<Vec<String>> {
        let Grader { tolerates_failures, children, .. } = self.parse_grader(node)?;
        if tolerates_failures {
            return Ok(Vec::new());
        } else if node.children.is_empty() {
            return Ok(vec![node.name.clone()]);
        }
        let child_cases = children.iter().map(|child| self.find_required_cases(child));
        Ok([node.cases.clone(), child_cases.collect::<Result<Vec<_>>>()?.concat()].concat())
    }
}

struct Grader<'a> {
    aggregation: &'static str,
    /// Whether the group is accepted even if one of its cases or subgroups fails.
    tolerates_failures: bool,
    /// Whether the group is rejected only if all of its cases and subgroups are.
    needs_any_accepted: bool,
    stops_on_reject: bool,
    /// The subgroups that contribute to the score.
    children: Vec<&'a GroupNode>,
}

fn sum_scores(subtasks: &[Subtask]) -> f64 {
    subtasks.iter().map(|subtask| subtask.score).sum()
}

fn parse_last_number(tokens: &TokenList) -> Option<f64> {
    tokens.0.last()?.parse().ok().filter(|number: &f64| number.is_finite())
}
