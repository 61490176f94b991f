//! What a consensus found.

use std::path::Path;

use datasets::VoteTable;
use linmodel::{Annotator, Consensus, Votes};
use report::{percent, thousands};
use serde_json::{Value, json};

use super::{LISTED, Section, brief, count, first_few};

/// An item is worth another vote if its label is less likely than this.
const SURE: f64 = 0.8;

/// A file of votes, and their consensus.
pub struct Agreed<'a> {
    pub file: String,
    pub table: &'a VoteTable,
    pub votes: Votes,
    pub consensus: Consensus,
}

impl Agreed<'_> {
    fn voted(&self) -> impl Iterator<Item = usize> {
        (0..self.votes.items()).filter(|&item| self.votes.on(item) > 0)
    }

    fn class_items(&self) -> Vec<usize> {
        let mut items = vec![0; self.table.classes.len()];
        self.voted().for_each(|item| items[self.consensus.labels[item] as usize] += 1);
        items
    }

    fn unsure(&self) -> usize {
        self.voted().filter(|&item| self.consensus.confidence(item) < SURE).count()
    }

    fn class(&self, id: u32) -> String {
        brief(&self.table.classes[id as usize])
    }

    pub fn confusions(&self, annotator: &Annotator) -> impl Iterator<Item = String> {
        let found = annotator.confusions.iter();
        found.map(move |found| {
            format!(
                "{} as {} ({:.0})",
                self.class(found.class),
                self.class(found.label),
                found.votes
            )
        })
    }

    pub fn sections(&self) -> Vec<Section> {
        let (table, voted) = (self.table, self.voted().count());
        let (unvoted, repeats) = (self.votes.items() - voted, self.votes.repeats());
        let size = format!(
            "{} by {} on {}",
            count(table.label.len(), "vote"),
            count(self.votes.annotators(), "annotator"),
            count(voted, "item")
        );
        let remarks = [
            table
                .features
                .as_ref()
                .map(|found| format!("{} for each item", count(found.matrix.dim().1, "feature"))),
            (repeats > 0).then(|| {
                format!(
                    "left out {}; an annotator's commonest vote on an item counts",
                    count(repeats, "repeated vote")
                )
            }),
            (unvoted > 0).then(|| {
                format!("{} without a vote, and so without a label", count(unvoted, "item"))
            }),
        ];
        let classes = table.classes.iter().zip(self.class_items());
        let classes =
            classes.map(|(class, items)| format!("{} ({})", brief(class), thousands(items)));
        let labelled = format!("{}: {}", count(voted, "item"), first_few(classes).join(", "));
        let unsure = format!(
            "{} under {} sure; the column `confidence` shows where another vote would help",
            count(self.unsure(), "label") + if self.unsure() == 1 { " is" } else { " are" },
            percent(SURE, 0)
        );
        let read = [format!("{} ({})", self.file, table.layout), size];
        vec![
            Section::new("Labels", [labelled, unsure]),
            Section::new("Annotators", self.annotator_lines()),
            Section::new("Votes", read.into_iter().chain(remarks.into_iter().flatten())),
        ]
    }

    /// Those who are most surely poor come first.
    fn annotator_lines(&self) -> Vec<String> {
        let named = self.table.annotators.iter().zip(&self.consensus.annotators);
        let mut measured: Vec<_> =
            named.filter_map(|(name, found)| Some((name, found, found.accuracy?))).collect();
        if measured.is_empty() {
            return vec!["cannot be measured, since no item has two votes".into()];
        }
        measured
            .sort_by(|a, b| a.2.high.total_cmp(&b.2.high).then(a.2.value.total_cmp(&b.2.value)));
        let lines = measured.iter().take(LISTED).map(|(name, found, accuracy)| {
            let [value, low, high] =
                [accuracy.value, accuracy.low, accuracy.high].map(|share| percent(share, 0));
            let usual = found.confusions.first().map_or(String::new(), |usual| {
                let [class, label] = [usual.class, usual.label].map(|id| self.class(id));
                format!("; most often labels \"{class}\" as \"{label}\"")
            });
            format!(
                "{}: about {value} right ({low} to {high}) in {}{usual}",
                brief(name),
                count(found.votes, "vote")
            )
        });
        let more = self.votes.annotators() - measured.len().min(LISTED);
        let more = (more > 0)
            .then(|| format!("and {} more; --annotators-output lists all", thousands(more)));
        let title =
            "the most clearly inaccurate first, with 95% intervals; a mistake that most of them share counts as right".into();
        [title].into_iter().chain(lines).chain(more).collect()
    }

    pub fn next_step(&self, output: &Path) -> Section {
        let step = match self.table.features {
            Some(_) => format!("alphaloss train {} -o model.json", output.display()),
            None => "pass the items' features with --data, to improve the labels and get a file that trains a model".into(),
        };
        Section::new("Next", [step])
    }

    pub fn json(&self) -> Value {
        let class = |id: u32| &self.table.classes[id as usize];
        let annotator = |(name, found): (&String, &Annotator)| {
            let confusions = found.confusions.iter().map(|found| {
                json!({ "class": class(found.class), "label": class(found.label), "votes": found.votes, "rate": found.rate })
            });
            json!({ "annotator": name, "votes": found.votes, "accuracy": found.accuracy, "confusions": confusions.collect::<Value>() })
        };
        json!({
            "file": self.file,
            "layout": self.table.layout,
            "votes": self.table.label.len(),
            "repeated_votes": self.votes.repeats(),
            "items": self.voted().count(),
            "items_without_votes": self.votes.items() - self.voted().count(),
            "unsure_items": self.unsure(),
            "classes": self.table.classes,
            "class_items": self.class_items(),
            "annotators": self.table.annotators.iter().zip(&self.consensus.annotators).map(annotator).collect::<Value>(),
        })
    }
}
