//! The consensus of generated crowds, against the truth that they were drawn from.

use linmodel::{Consensus, Error, Votes};
use ndarray::Array2;
use ndarray_rand::rand::seq::{SliceRandom, index};
use ndarray_rand::rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Crowd {
    truth: Vec<u32>,
    classes: u32,
    /// Item, annotator and label.
    votes: Vec<[u32; 3]>,
}

impl Crowd {
    /// Each item goes to `per_item` of the annotators; `vote` gets one of them and the true class.
    fn draw(
        [items, annotators, per_item]: [usize; 3],
        classes: u32,
        seed: u64,
        vote: impl Fn(usize, u32, &mut ChaCha8Rng) -> Option<u32>,
    ) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let truth: Vec<u32> = (0..items).map(|_| rng.random_range(0..classes)).collect();
        let mut votes = Vec::new();
        for (item, &class) in (0..).zip(&truth) {
            for annotator in index::sample(&mut rng, annotators, per_item) {
                votes.extend(
                    vote(annotator, class, &mut rng).map(|label| [item, annotator as u32, label]),
                );
            }
        }
        Self { truth, classes, votes }
    }

    fn indexed(&self) -> Votes {
        let [item, annotator, label] =
            [0, 1, 2].map(|field| self.votes.iter().map(|vote| vote[field]).collect::<Vec<_>>());
        Votes::new(&item, &annotator, &label, self.truth.len(), self.classes as usize).unwrap()
    }

    fn agreed(&self) -> Consensus {
        Consensus::of(&self.indexed())
    }

    /// The error on the voted items of the class with the highest sum of `weight(annotator)`. Ties count in part.
    fn error_of_vote(&self, weight: impl Fn(usize) -> f64) -> f64 {
        let items: Vec<_> = self.votes.chunk_by(|a, b| a[0] == b[0]).collect();
        let credit = |votes: &&[[u32; 3]]| {
            let mut sums = vec![0.0; self.classes as usize];
            votes.iter().for_each(|vote| sums[vote[2] as usize] += weight(vote[1] as usize));
            let top = sums.iter().copied().fold(f64::MIN, f64::max);
            let is_top = sums[self.truth[votes[0][0] as usize] as usize] == top;
            f64::from(is_top) / sums.iter().filter(|&&sum| sum == top).count() as f64
        };
        1.0 - items.iter().map(credit).sum::<f64>() / items.len() as f64
    }

    fn error(&self, agreed: &Consensus) -> f64 {
        let items: Vec<_> =
            self.votes.chunk_by(|a, b| a[0] == b[0]).map(|votes| votes[0][0] as usize).collect();
        items.iter().filter(|&&item| agreed.labels[item] != self.truth[item]).count() as f64
            / items.len() as f64
    }
}

fn with_accuracy(accuracy: f64, class: u32, classes: u32, rng: &mut ChaCha8Rng) -> Option<u32> {
    Some(if rng.random_bool(accuracy) {
        class
    } else {
        (class + rng.random_range(1..classes)) % classes
    })
}

#[test]
fn it_comes_near_the_vote_that_knows_each_accuracy() {
    let accuracy = |annotator: usize| 0.35 + 0.03 * annotator as f64;
    for classes in [2, 3, 7, 40] {
        let crowd = Crowd::draw([3000, 20, 4], classes, 1, |annotator, class, rng| {
            with_accuracy(accuracy(annotator), class, classes, rng)
        });
        let odds = |id| accuracy(id) / (1.0 - accuracy(id)) * f64::from(classes - 1);
        let (best, agreed) = (crowd.error_of_vote(|id| odds(id).ln()), crowd.agreed());
        let error = crowd.error(&agreed);
        assert!(
            error < best + 0.015 && error < crowd.error_of_vote(|_| 1.0) - 0.01,
            "{classes}: {error} {best}"
        );
        let expected = (0..3000).map(|item| 1.0 - agreed.confidence(item)).sum::<f64>() / 3000.0;
        // These mistakes are independent, so few classes get too little confidence.
        assert!(
            classes > 7 || (error..error + 0.09).contains(&expected),
            "{classes}: {expected} {error}"
        );
    }
}

#[test]
fn annotators_with_few_votes_do_no_harm() {
    let crowd =
        Crowd::draw([2000, 1000, 3], 3, 2, |_, class, rng| with_accuracy(0.75, class, 3, rng));
    assert!(crowd.error(&crowd.agreed()) < crowd.error_of_vote(|_| 1.0) + 0.015);
}

#[test]
fn those_who_always_give_one_answer_are_ignored() {
    let crowd = Crowd::draw([2000, 30, 6], 3, 3, |annotator, class, rng| match annotator {
        ..12 => Some(0),
        _ => with_accuracy(0.8, class, 3, rng),
    });
    let without_them = crowd.error_of_vote(|annotator| f64::from(annotator >= 12));
    assert!(crowd.error(&crowd.agreed()) < without_them + 0.015);
}

#[test]
fn a_habitual_confusion_is_named() {
    let crowd = Crowd::draw([2000, 6, 4], 4, 4, |annotator, class, rng| match (annotator, class) {
        (5, 2) if rng.random_bool(0.7) => Some(3),
        _ => with_accuracy(0.85, class, 4, rng),
    });
    let usual = crowd.agreed().annotators[5].confusions[0];
    assert_eq!((usual.class, usual.label), (2, 3));
    assert!((usual.rate - 0.715).abs() < 0.07, "{usual:?}");
}

#[test]
fn rules_that_fire_for_one_class_beat_their_majority() {
    let crowd = Crowd::draw([4000, 12, 12], 3, 5, |rule, class, rng| {
        let label = rule as u32 % 3;
        rng.random_bool(if label == class { 0.3 } else { 0.01 + 0.015 * rule as f64 })
            .then_some(label)
    });
    assert!(crowd.error(&crowd.agreed()) < crowd.error_of_vote(|_| 1.0) - 0.02);
}

#[test]
fn the_intervals_cover_the_true_accuracies() {
    let accuracy = |annotator: usize| 0.55 + 0.4 * (annotator % 10) as f64 / 10.0;
    for (size, classes) in [([600, 40, 5], 2), ([600, 40, 3], 4), ([300, 100, 3], 3)] {
        let (mut covered, mut width) = (Vec::new(), 0.0);
        for seed in 0..5 {
            let crowd = Crowd::draw(size, classes, seed, |id, class, rng| {
                with_accuracy(accuracy(id), class, classes, rng)
            });
            for (id, annotator) in crowd.agreed().annotators.iter().enumerate() {
                let Some(found) = annotator.accuracy else { continue };
                covered.push((found.low..=found.high).contains(&accuracy(id)));
                width += (found.high - found.low) * (annotator.votes as f64).sqrt();
            }
        }
        let share = covered.iter().filter(|&&covers| covers).count() as f64 / covered.len() as f64;
        // With the classes known, the width times √votes would be 1.7.
        assert!(
            share > 0.9 && width < 2.6 * covered.len() as f64,
            "{size:?}: {share} {}",
            width / covered.len() as f64
        );
    }
}

#[test]
fn of_two_annotators_either_may_be_the_poor_one() {
    let crowd = Crowd::draw([3000, 2, 2], 2, 6, |id, class, rng| {
        with_accuracy([0.98, 0.7][id], class, 2, rng)
    });
    for annotator in crowd.agreed().annotators {
        assert!(annotator.accuracy.is_some_and(|found| found.low < 0.7 && found.high > 0.98));
    }
}

#[test]
fn a_lone_vote_stands_and_measures_nobody() {
    let crowd = Crowd::draw([500, 8, 1], 5, 7, |_, class, rng| {
        Some(if rng.random_bool(0.9) { 0 } else { class })
    });
    let agreed = crowd.agreed();
    assert!(crowd.votes.iter().map(|vote| vote[2]).eq(agreed.labels));
    assert!(agreed.annotators.iter().all(|annotator| annotator.accuracy.is_none()));
}

#[test]
fn a_prior_mends_votes() {
    let crowd =
        Crowd::draw([2000, 10, 2], 2, 8, |_, class, rng| with_accuracy(0.75, class, 2, rng));
    let guess = |item: usize| crowd.truth[item] ^ u32::from(item.is_multiple_of(5));
    let prior =
        Array2::from_shape_fn(
            (2000, 2),
            |(item, class)| if guess(item) == class as u32 { 0.8 } else { 0.2 },
        );
    // The majority of three opinions, right 75, 75 and 80 times in 100, errs on 13.75%.
    let error = crowd.error(&Consensus::with_prior(&crowd.indexed(), prior.view()).unwrap());
    assert!((error - 0.1375).abs() < 0.02, "{error}");
    assert!(Consensus::with_prior(&crowd.indexed(), (prior * f64::NAN).view()).is_err());
}

#[test]
fn thousands_of_votes_on_an_item_do_not_underflow() {
    let crowd =
        Crowd::draw([30, 3000, 3000], 3, 9, |_, class, rng| with_accuracy(0.5, class, 3, rng));
    assert_eq!(crowd.agreed().labels, crowd.truth);
}

#[test]
fn order_repeats_and_threads_change_no_bit() {
    let mut crowd =
        Crowd::draw([20_000, 50, 4], 6, 10, |_, class, rng| with_accuracy(0.7, class, 6, rng));
    let on = |threads, crowd: &Crowd| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| crowd.agreed())
    };
    let plain = on(1, &crowd);
    crowd.votes.extend_from_within(..1000);
    let [item, annotator, label] = crowd.votes[0];
    crowd.votes.push([item, annotator, (label + 1) % 6]);
    crowd.votes.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    assert_eq!(crowd.indexed().repeats(), 1001);
    assert!(on(3, &crowd) == plain);
}

#[test]
fn bad_votes_are_refused() {
    let refusal = |item: &[u32], label: &[u32], classes| {
        Votes::new(item, &[0, 1][..label.len()], label, 2, classes).unwrap_err()
    };
    assert_eq!(refusal(&[], &[], 2), Error::NoRows);
    assert_eq!(refusal(&[0, 1], &[1, 1], 2), Error::OneClass);
    assert!(matches!(refusal(&[0], &[0, 1], 2), Error::Shape { .. }));
    assert!(matches!(refusal(&[0, 1], &[0, 2], 2), Error::BadClass { .. }));
    assert!(matches!(refusal(&[0, 2], &[0, 1], 2), Error::Limit { .. }));
    assert!(matches!(refusal(&[0, 1], &[0, 1], 1 << 20), Error::Limit { .. }));
}
