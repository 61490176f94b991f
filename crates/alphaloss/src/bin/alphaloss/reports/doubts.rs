//! An audit's findings, and its most doubtful rows with their values.

use std::collections::BTreeMap;

use anyhow::Result;
use report::{Axis, Cell, Document, Plot, Series, Table, percent, thousands};

use super::{highlight, values};
use crate::args::Source;
use crate::findings::Findings;
use crate::summaries::labels::{self, FLIP_RATES, FLIPS_ARE_NO_COUNT};
use crate::summaries::{brief, count};

/// A long afternoon's checking.
const MOST_ROWS: usize = 1000;
/// Shown even if fewer are flagged.
const FEWEST_ROWS: usize = 20;
/// With more classes, a list of the commonest pairs reads better than a grid.
const MOST_IN_A_GRID: usize = 12;
const MOST_PAIRS: usize = 30;
const CHART_POINTS: usize = 400;

pub fn summary(page: &mut Document, findings: &Findings) -> Result<()> {
    let (reviewed, classes) = (&findings.reviewed, findings.data.encoding.classes());
    let audit = &reviewed.audit.summary;
    labels::findings(audit, &reviewed.checks, classes)
        .into_iter()
        .for_each(|found| highlight(page, found));
    page.paragraph("To confirm the doubts, and to find the mistakes that no model can see, check some rows with the command alphaloss review.");

    let doubts = unchecked(findings);
    if doubts.is_empty() {
        return Ok(());
    }
    let flagged: Vec<usize> =
        doubts.iter().copied().filter(|&row| findings.issues().flagged[row]).collect();
    page.heading("The doubts").figure(chart(findings, &doubts, flagged.len()));
    if !flagged.is_empty() {
        let caption =
            format!("The {}, by label and suggested class", count(flagged.len(), "flagged row"));
        page.table(pairs(findings, &flagged)?.caption(caption));
    }
    if reviewed.checks.checked == 0 {
        let rates = audit
            .classes
            .iter()
            .zip(classes)
            .map(|(class, name)| [brief(name), labels::flip_rate(class)]);
        page.heading("Random flips")
            .paragraph(format!("The table gives {FLIP_RATES}; {FLIPS_ARE_NO_COUNT}."));
        page.table(Table::new(["True class", "Flipped at random"]).rows(rates));
    }
    Ok(())
}

/// Most doubtful first.
fn unchecked(findings: &Findings) -> Vec<usize> {
    findings.order.iter().copied().filter(|&row| findings.checked[row].is_none()).collect()
}

fn chart(findings: &Findings, doubts: &[usize], flagged: usize) -> Plot {
    // Far enough past the flagged rows to show how the doubt dies away.
    let drawn = (3 * flagged).max(5 * FEWEST_ROWS).min(doubts.len());
    let places = (0..drawn).step_by(drawn.div_ceil(CHART_POINTS));
    let points = places.map(|place| ((place + 1) as f64, findings.issues().p_wrong[doubts[place]]));
    let flag = Series::line("flagged above this", [(1.0, 0.5), (drawn as f64, 0.5)]);
    let chance = Axis::new("chance of a wrong label").percent().range(0.0, 1.0);
    Plot::new("How doubtful the labels are", "rows, most doubtful first", chance)
        .all_series([Series::line("doubt", points), flag.neutral().dashed()])
        .caption(format!(
            "The first {} of {}.",
            thousands(drawn),
            count(doubts.len(), "unchecked row")
        ))
}

fn pairs(findings: &Findings, flagged: &[usize]) -> Result<Table> {
    let names: Vec<String> =
        findings.data.encoding.classes().iter().map(|class| brief(class)).collect();
    let mut counts = BTreeMap::<[usize; 2], usize>::new();
    for &row in flagged {
        let pair = [findings.evidence.labels().ids()[row], findings.issues().suggested[row]];
        *counts.entry(pair.map(|id| id as usize)).or_default() += 1;
    }
    if names.len() <= MOST_IN_A_GRID {
        let mut grid = vec![0.0; names.len() * names.len()];
        counts
            .into_iter()
            .for_each(|([label, other], rows)| grid[label * names.len() + other] = rows as f64);
        let text = |rows: f64| if rows == 0.0 { String::new() } else { thousands(rows as usize) };
        return Ok(Table::heat_map("Label ↓ suggested →", &names, &names, &grid, text)?);
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    let rest: usize = counts.iter().skip(MOST_PAIRS).map(|&(_, rows)| rows).sum();
    let listed = counts.into_iter().take(MOST_PAIRS);
    let listed = listed.map(|([label, other], rows)| {
        [names[label].clone(), names[other].clone(), thousands(rows)]
    });
    let rest = (rest > 0).then(|| ["all other pairs".into(), String::new(), thousands(rest)]);
    Ok(Table::new(["Label", "Suggested", "Rows"]).rows(listed.chain(rest)))
}

pub fn rows(page: &mut Document, findings: &Findings, source: &Source) -> Result<()> {
    let (data, issues, mut shown) = (findings.data, findings.issues(), unchecked(findings));
    let flagged = shown.iter().filter(|&&row| issues.flagged[row]).count();
    shown.truncate(flagged.clamp(FEWEST_ROWS, MOST_ROWS));
    if shown.is_empty() {
        return Ok(());
    }
    let (names, values) = values::of(data, &shown, source)?;
    let rows = shown.iter().zip(values).map(|(&row, values)| {
        let [label, suggested] = findings.labels(row);
        let own = [
            Cell::new(data.rows.origins.data_row(row).to_string()),
            Cell::new(brief(label)),
            Cell::new(if issues.flagged[row] { brief(suggested) } else { String::new() })
                .strong(true),
            Cell::new(percent(issues.p_wrong[row], 1)),
        ];
        own.into_iter().chain(values)
    });
    let header =
        ["Row", "Label", "Suggested", "Chance wrong"].map(String::from).into_iter().chain(names);
    page.heading("Doubtful rows").paragraph(format!(
        "The {} with the highest chance of a wrong label{}. Only flagged rows get a suggestion.",
        count(shown.len(), "unchecked row"),
        findings.evidence.fit().map_or("", |_| ", each judged by a model that never saw it")
    ));
    page.table(Table::new(header).rows(rows));
    Ok(())
}
