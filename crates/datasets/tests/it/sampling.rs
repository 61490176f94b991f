//! Splits and flips.

use datasets::{balanced_split, flip_class, flip_labels, stratified_split};

use crate::assert_refused;

/// 100 rows of class 0, 50 of class 1 and 30 of class 2.
fn labels() -> Vec<usize> {
    [vec![0; 100], vec![1; 50], vec![2; 30]].concat()
}

fn counts(rows: impl IntoIterator<Item = usize>) -> [usize; 3] {
    let (labels, mut counts) = (labels(), [0; 3]);
    rows.into_iter().for_each(|row| counts[labels[row]] += 1);
    counts
}

#[test]
fn splits_are_disjoint_and_have_the_promised_classes() {
    for seed in 0..5 {
        let [first, second] = balanced_split(&labels(), [60, 15], seed).unwrap();
        assert!(first.iter().all(|row| !second.contains(row)));
        assert_eq!([counts(first), counts(second)], [[20; 3], [5; 3]]);

        let parts = stratified_split(&labels(), [0.7, 0.2, 0.1], seed).unwrap();
        assert_eq!(parts.clone().map(counts), [[70, 35, 21], [20, 10, 6], [10, 5, 3]]);
        let mut all = parts.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..180));
    }
    let split = |seed| balanced_split(&labels(), [30], seed).unwrap();
    assert!(split(1) == split(1) && split(1) != split(2));
}

#[test]
fn flips_are_exact_and_nested() {
    let changed =
        |noisy: Vec<usize>| (0..180).filter(|&row| noisy[row] != labels()[row]).collect::<Vec<_>>();
    let [few, many] = [0.1, 0.4].map(|rate| changed(flip_labels(&labels(), rate, 3).unwrap()));
    assert!(few.iter().all(|row| many.contains(row)));
    assert_eq!([counts(few), counts(many)], [[10, 5, 3], [40, 20, 12]]);
    assert_eq!(counts(changed(flip_class(&labels(), &1, 0.2, 3).unwrap())), [0, 10, 0]);
}

#[test]
fn impossible_requests_are_refused() {
    assert_refused(balanced_split(&labels(), [93], 0), &["class 2 has 30 rows", "31"]);
    assert_refused(balanced_split(&labels(), [10], 0), &["equally"]);
    assert_refused(stratified_split(&labels(), [0.8, 0.3], 0), &["at most 1"]);
    assert_refused(flip_labels(&labels(), f64::NAN, 0), &["from 0 to 1"]);
    assert_refused(flip_class(&labels(), &7, 0.1, 0), &["class 7"]);
}
