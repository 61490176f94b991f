//! Several methods on the same data, with right labels and with some wrong.

use anyhow::Result;
use report::{Cell, Table};
use serde::Serialize;

use crate::estimate::{Estimate, across_runs};
use crate::study::Study;

#[derive(Serialize)]
pub struct Contest {
    pub seeds: usize,
    methods: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    clean: Estimate,
    noisy: Estimate,
}

impl Contest {
    /// `data` takes a seed and a share of wrong labels, and `score` trains and tests one method.
    pub fn hold<Method: Sync, Data>(
        study: &Study,
        methods: &[(&'static str, Method)],
        wrong_share: f64,
        data: impl Fn(u64, f64) -> Result<Data> + Sync,
        score: impl Fn(&Method, &Data) -> Result<f64> + Sync,
    ) -> Result<Self> {
        let scores = |wrong_share| -> Result<Vec<Estimate>> {
            let runs = study.on_each_split(|seed| {
                let data = data(seed, wrong_share)?;
                methods.iter().map(|(_, method)| score(method, &data)).collect()
            })?;
            Ok(across_runs(&runs))
        };
        let both = scores(0.0)?.into_iter().zip(scores(wrong_share)?);
        let entry = |(&(name, _), (clean, noisy))| Entry { name, clean, noisy };
        Ok(Self { seeds: study.splits(), methods: methods.iter().zip(both).map(entry).collect() })
    }

    pub fn table(&self, header: [&str; 3]) -> Table {
        let cell = |entry: &Entry, score: fn(&Entry) -> Estimate| {
            // Means that differ only by the order of a sum are a tie.
            let is_highest =
                self.methods.iter().all(|other| score(other).mean <= score(entry).mean + 1e-12);
            Cell::new(score(entry).in_percent()).strong(is_highest)
        };
        let row = |entry: &Entry| {
            [Cell::new(entry.name), cell(entry, |at| at.clean), cell(entry, |at| at.noisy)]
        };
        Table::new(header).rows(self.methods.iter().map(row))
    }
}
