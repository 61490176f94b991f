//! What each column is for.

use std::path::PathBuf;

use crate::encoding::ColumnHint;
use crate::names::Names;
use crate::read::{Hints, Opened};
use crate::{Diagnostic, Error, Format, LeftOut, Options, Result, Task};

/// What a consensus writes after its label, ahead of a `p_` column for each class.
pub const CONSENSUS_COLUMNS: [&str; 2] = ["confidence", "votes"];

/// Where the labels are.
#[derive(Clone, PartialEq)]
pub enum Labels {
    None,
    Column(usize),
    File(PathBuf),
}

/// Indices into the file's columns.
pub struct Roles {
    pub labels: Labels,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    pub query: Option<usize>,
    pub time: Option<usize>,
    pub keep: Vec<usize>,
}

impl Roles {
    /// The roles that the options name.
    pub fn new(names: &Names, options: &Options) -> Result<Self> {
        let select = |wanted: &Option<String>| {
            wanted.as_deref().map(|wanted| names.select(wanted)).transpose()
        };
        let labels = match (&options.labels_file, select(&options.label)?) {
            (Some(_), Some(_)) => {
                return Err(Error::InvalidArgument(
                    "give either the label's column or a file of labels, not both".into(),
                ));
            }
            (Some(path), None) => Labels::File(path.clone()),
            (None, column) => column.map_or(Labels::None, Labels::Column),
        };
        let keep = match options.keep.iter().any(|name| name == "*") {
            true => (0..names.all.len()).collect(),
            false => names.select_all(&options.keep)?,
        };
        Ok(Self {
            labels,
            weight: select(&options.weight)?,
            group: select(&options.group)?,
            query: select(&options.query)?,
            time: select(&options.time)?,
            keep,
        })
    }

    pub fn label(&self) -> Option<usize> {
        if let Labels::Column(index) = self.labels { Some(index) } else { None }
    }

    /// Whether a role keeps the column from being a feature.
    pub fn claims(&self, index: usize) -> bool {
        [self.label(), self.weight, self.group, self.query, self.time].contains(&Some(index))
    }
}

/// The column names that the options mention.
pub fn hints(options: &Options) -> Hints<'_> {
    let single = [&options.label, &options.weight, &options.group, &options.query, &options.time]
        .into_iter()
        .flatten();
    let lists =
        [&options.keep, &options.ignore, &options.use_anyway, &options.text, &options.categorical]
            .into_iter()
            .flatten();
    Hints { names: single.chain(lists).map(String::as_str).collect(), ..Hints::default() }
}

/// The roles for training, where the label has a default.
pub fn choose_roles(
    opened: &Opened<'_>,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Roles> {
    let names = &opened.names;
    let mut roles = Roles::new(names, options)?;
    roles.query = roles.query.or(opened.query);
    if options.task == Task::Unlabelled {
        roles.labels = Labels::None;
    } else if roles.labels == Labels::None {
        let label = match opened.layout.format {
            Some(Format::Idx | Format::Npy) => return Err(Error::NoLabels),
            Some(Format::Svmlight | Format::Fasttext) => 0,
            _ => {
                let taken =
                    [names.select_all(&options.ignore)?, names.select_all(&options.text)?].concat();
                let named = ["label", "target", "class", "y"]
                    .into_iter()
                    .filter_map(|name| names.find(name).ok().flatten());
                let label = named
                    .chain(
                        (0..names.all.len())
                            .rev()
                            .filter(|index| !opened.row_labels.contains(index)),
                    )
                    .find(|index| !roles.claims(*index) && !taken.contains(index));
                let label = label.ok_or(Error::NoLabels)?;
                if let Some(name) = (0..=label)
                    .find(|&at| names.repeats(at).is_some_and(|all| all.contains(&label)))
                {
                    return Err(Error::RepeatedColumn(names.all[name].clone()));
                }
                diagnostics.push(Diagnostic::LabelChosen { column: names.all[label].clone() });
                label
            }
        };
        roles.labels = Labels::Column(label);
    }
    Ok(roles)
}

/// The index of each column that may give features, and what the user said of it.
pub fn choose_features(
    opened: &Opened<'_>,
    roles: &Roles,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<(usize, ColumnHint)>> {
    let names = &opened.names;
    let lists = [
        (&options.use_anyway, Some(ColumnHint::Use)),
        (&options.categorical, Some(ColumnHint::Category)),
        (&options.text, Some(ColumnHint::Text)),
        (&options.ignore, None),
    ];
    if opened.layout.format == Some(Format::Svmlight) {
        return match lists.iter().all(|(list, _)| list.is_empty()) && options.missing.is_empty() {
            true => Ok(Vec::new()),
            false => Err(Error::InvalidArgument(
                "svmlight has no columns to leave out or to read in another way".into(),
            )),
        };
    }
    let mut hints: Vec<_> = (0..names.all.len())
        .map(|index| (!roles.claims(index)).then_some(ColumnHint::None))
        .collect();
    let declared = [
        (&opened.categories, ColumnHint::Category),
        (&opened.texts, ColumnHint::Text),
        (&opened.row_labels, ColumnHint::Identifier),
    ];
    for (indices, hint) in declared {
        indices.iter().for_each(|&index| hints[index] = hints[index].and(Some(hint)));
    }
    let derived: Vec<_> =
        made_by_consensus(names).filter(|&at| hints[at].take().is_some()).collect();
    for (list, hint) in lists {
        for index in names.select_all(list)? {
            if roles.label() == Some(index) {
                let reason = "this is the label, so it can be neither a feature nor ignored";
                return Err(Error::InvalidArgument(reason.into()).in_column(&names.all[index]));
            }
            hints[index] = hint;
        }
    }
    let unused = derived.into_iter().filter(|&index| hints[index].is_none());
    let columns: Vec<_> = unused.map(|index| names.all[index].clone()).collect();
    if !columns.is_empty() {
        diagnostics.push(Diagnostic::LeftOut { reason: LeftOut::Consensus, columns });
    }
    Ok(hints.into_iter().enumerate().filter_map(|(index, hint)| Some((index, hint?))).collect())
}

/// The columns that a consensus made from its label, which would give that label away.
fn made_by_consensus(names: &Names) -> std::ops::Range<usize> {
    let own = CONSENSUS_COLUMNS.len();
    let Some(first) = names.all.windows(own).position(|run| run == CONSENSUS_COLUMNS) else {
        return 0..0;
    };
    match names.all[first + own..].iter().take_while(|name| name.starts_with("p_")).count() {
        ..2 => 0..0,
        classes => first..first + own + classes,
    }
}
