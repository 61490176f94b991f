use linmodel::Labels;
use linmodel::{Error, Folds};

fn counts(folds: &[u8], rows: impl Fn(usize) -> bool) -> [usize; 5] {
    std::array::from_fn(|fold| {
        (0..folds.len()).filter(|&row| rows(row) && usize::from(folds[row]) == fold).count()
    })
}

fn range(counts: [usize; 5]) -> usize {
    counts.iter().max().unwrap() - counts.iter().min().unwrap()
}

#[test]
fn classes_and_sizes_are_even_and_follow_the_seed() {
    let ids: Vec<u32> = (0..103).map(|row| if row == 50 { 3 } else { row % 7 % 3 }).collect();
    let truth = Labels::new(&ids, 4, None).unwrap();
    let assign = |seed| Folds { seed, ..Folds::default() }.assign(&truth).unwrap();
    let folds = assign(1);
    assert!(range(counts(&folds, |_| true)) <= 1);
    assert!((0..4).all(|class| range(counts(&folds, |row| ids[row] == class)) <= 1));
    assert!(folds == assign(1) && folds != assign(2));
}

#[test]
fn groups_stay_together_and_a_rare_class_is_spread() {
    let groups: Vec<u32> = (0..200).map(|row| row % 50 * 1000).collect();
    let ids: Vec<u32> = (0..200).map(|row| u32::from(row % 50 < 5)).collect();
    let folds = Folds { groups: Some(&groups), ..Folds::default() }
        .assign(&Labels::new(&ids, 2, None).unwrap())
        .unwrap();
    assert!((0..150).all(|row| folds[row] == folds[row + 50]));
    assert_eq!(counts(&folds, |row| ids[row] == 1), [4; 5]);
    assert_eq!(counts(&folds, |_| true), [40; 5]);
}

#[test]
fn rows_of_weight_zero_move_no_others() {
    let ids: Vec<u32> = (0..30).map(|row| row % 2).collect();
    let weights: Vec<f64> = (0..30).map(|row| f64::from(row >= 10)).collect();
    let assign =
        |ids, weights| Folds::default().assign(&Labels::new(ids, 2, weights).unwrap()).unwrap();
    assert_eq!(assign(&ids, Some(&weights))[10..], assign(&ids[10..], None));
}

#[test]
fn few_groups_get_a_fold_each_and_one_is_refused() {
    let truth = Labels::new(&[0, 1, 0, 1], 2, None).unwrap();
    let assign = |groups| Folds { groups: Some(groups), ..Folds::default() }.assign(&truth);
    assert_eq!(counts(&assign(&[4, 4, 9, 9]).unwrap(), |_| true), [2, 2, 0, 0, 0]);
    assert_eq!(assign(&[4; 4]), Err(Error::TooFewFolds { found: 1 }));
}
