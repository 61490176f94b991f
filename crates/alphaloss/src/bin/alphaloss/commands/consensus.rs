//! `alphaloss consensus`

use alphaloss::{Options, Warning, consensus_with_features};
use anyhow::{Context, Result, anyhow, ensure};
use datasets::{CONSENSUS_COLUMNS, Input, VoteTable};
use linmodel::{Consensus, Votes};

use crate::args;
use crate::csv_output::{CsvOutput, Dialect};
use crate::files::{self, Output, Outputs};
use crate::summaries::{self, votes::Agreed};
use crate::terminal::{self, Activity, tell};

pub fn run(args: &args::Consensus) -> Result<()> {
    let reading = args.reading();
    ensure!(
        reading.positive.is_none() && reading.group.is_none(),
        "a consensus takes no --positive or --group"
    );
    let mut outputs = Outputs::sparing([&args.source.data].into_iter().chain(&args.features));
    let items_output = outputs.file_or_standard(args.output.as_ref())?;
    let annotators_output = outputs.optional(args.annotators_output.as_ref())?;

    let activity = Activity::start("Reading");
    let data = args.features.as_deref().map(Input::File);
    let table =
        VoteTable::read(args.source.input(), data, &args.columns(), &reading).map_err(advised)?;
    drop(activity);
    let of_features = table.features.iter().flat_map(|features| &features.diagnostics);
    let notes = summaries::data::notes(table.diagnostics.iter().chain(of_features));
    notes.iter().for_each(|note| tell("note", note));

    let file = args.source.input().name();
    let (votes, consensus, warnings) =
        agree(&table, args.seed).with_context(|| format!("cannot find the consensus of {file}"))?;
    let warnings: Vec<_> = warnings.iter().map(summaries::warnings::advised).collect();
    warnings.iter().for_each(|warning| tell("warning", warning));
    let agreed = Agreed { file, table: &table, votes, consensus };

    let dialect = Dialect::of(args.spreadsheet, &table.layout);
    let annotators =
        annotators_output.map(|output| write_annotators(&agreed, output, dialect)).transpose()?;
    let items_are_printed = items_output.is_standard();
    if items_are_printed {
        // The file comes first, so that a reader who stops early does not cost it.
        files::finish(annotators)?;
        if !args.json {
            write_items(&agreed, items_output, dialect)?;
        }
    } else {
        files::finish(
            [write_items(&agreed, items_output, dialect)?].into_iter().chain(annotators),
        )?;
    }

    if args.json {
        let mut fields = agreed.json();
        (fields["notes"], fields["warnings"]) = (notes.into(), warnings.into());
        return terminal::print_json(&fields);
    }
    let mut sections = agreed.sections();
    if items_are_printed {
        terminal::aside(&terminal::layout(&sections));
        return Ok(());
    }
    sections.push(summaries::saved(args.output.iter().chain(&args.annotators_output)));
    sections.extend(args.output.as_deref().map(|path| agreed.next_step(path)));
    terminal::print(&sections)
}

fn advised(error: datasets::Error) -> anyhow::Error {
    const NAME_THEM: &str = "name the columns with --item, --annotator and --label";
    match error.kind() {
        datasets::Error::NotVotes(_) => anyhow!("{error}; {NAME_THEM}"),
        datasets::Error::StrayVotes(_) => {
            anyhow!("{error}; leave it out with --ignore, or {NAME_THEM}")
        }
        _ => error.into(),
    }
}

fn agree(table: &VoteTable, seed: u64) -> alphaloss::Result<(Votes, Consensus, Vec<Warning>)> {
    let (items, classes) = (table.items.len(), table.classes.len());
    let votes = Votes::new(&table.item, &table.annotator, &table.label, items, classes)?;
    let (consensus, warnings) = match &table.features {
        None => (Consensus::of(&votes), Vec::new()),
        Some(features) => {
            let options = Options { seed, ..Options::default() };
            let (_activity, progress) = Activity::training(options.tol);
            let encoding = features.encoding.clone().with_classes(table.classes.clone())?;
            let matrix = alphaloss::features(&features.matrix)?;
            consensus_with_features(&votes, matrix, encoding, &options, progress)?
        }
    };
    Ok((votes, consensus, warnings))
}

fn write_items(agreed: &Agreed, output: Output, dialect: Dialect) -> Result<Output> {
    let Agreed { table, votes, consensus, .. } = agreed;
    let own = [table.item_column.as_str(), "label"].into_iter().chain(CONSENSUS_COLUMNS);
    let columns =
        own.map(String::from).chain(table.classes.iter().map(|class| format!("p_{class}")));
    let kept = table.features.as_ref().map_or(&[][..], |features| &features.kept);
    let kept_names = kept.iter().map(|column| column.name.as_str());
    let mut csv = CsvOutput::new(output, dialect, columns.collect(), kept_names);
    csv.rows(table.items.len(), |item, cells| {
        let (cast, probabilities) = (votes.on(item), consensus.probabilities.row(item));
        cells.text(&table.items[item]);
        if cast > 0 {
            cells.text(&table.classes[consensus.labels[item] as usize]);
            cells.number(consensus.confidence(item));
            cells.text(&cast.to_string());
            probabilities.iter().for_each(|&probability| cells.number(probability));
        } else {
            ["", "", "0"]
                .into_iter()
                .chain(probabilities.iter().map(|_| ""))
                .for_each(|cell| cells.text(cell));
        }
        cells.kept(kept, item);
    })?;
    Ok(csv.into_output())
}

fn write_annotators(agreed: &Agreed, output: Output, dialect: Dialect) -> Result<Output> {
    let columns = ["annotator", "votes", "accuracy", "low", "high", "confusions"];
    let mut csv = CsvOutput::new(output, dialect, columns.map(String::from).into(), []);
    csv.rows(agreed.consensus.annotators.len(), |id, cells| {
        let annotator = &agreed.consensus.annotators[id];
        cells.text(&agreed.table.annotators[id]);
        cells.text(&annotator.votes.to_string());
        match annotator.accuracy {
            Some(found) => [found.value, found.low, found.high]
                .into_iter()
                .for_each(|share| cells.number(share)),
            None => (0..3).for_each(|_| cells.text("")),
        }
        cells.text(&agreed.confusions(annotator).collect::<Vec<_>>().join("; "));
    })?;
    Ok(csv.into_output())
}
