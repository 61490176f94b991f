//! `alphaloss consensus`

use crate::sandbox::Sandbox;

const ITEMS: usize = 150;
const CLASSES: [&str; 3] = ["bird", "cat", "dog"];

fn truth(item: usize) -> usize {
    item % 3
}

/// Ann errs on every tenth item and Bo on every seventh. Cy calls each cat a dog. Di sees half, and never errs.
fn vote(item: usize, annotator: &str) -> Option<usize> {
    let slip = match annotator {
        "Ann" => item.is_multiple_of(10),
        "Bo" => item % 7 == 1,
        "Cy" => truth(item) == 1,
        _ => false,
    };
    (annotator != "Di" || item % 2 == 1).then_some((truth(item) + usize::from(slip)) % 3)
}

const ANNOTATORS: [&str; 4] = ["Ann", "Bo", "Cy", "Di"];

fn long(name: impl Fn(usize) -> String) -> String {
    let mut text = String::from("task,worker,answer\n");
    for (item, annotator) in
        (0..ITEMS).flat_map(|item| ANNOTATORS.map(|annotator| (item, annotator)))
    {
        text.extend(
            vote(item, annotator)
                .map(|class| format!("{},{annotator},{}\n", name(item), CLASSES[class])),
        );
    }
    text
}

fn wide(cell: impl Fn(Option<usize>) -> String) -> String {
    let row = |item| {
        format!("t{item},{}\n", ANNOTATORS.map(|annotator| cell(vote(item, annotator))).join(","))
    };
    format!("task,Ann,Bo,Cy,Di\n{}", (0..ITEMS).map(row).collect::<String>())
}

fn named(abstention: &str) -> impl Fn(Option<usize>) -> String {
    move |class| class.map_or(abstention, |class| CLASSES[class]).into()
}

/// The last row has no vote.
fn features(first_cells: impl Fn(usize) -> String) -> String {
    let row = |item| {
        format!("{}{}.{},{}\n", first_cells(item), 2 * truth(item), item * 37 % 97, item * 13 % 7)
    };
    (0..=ITEMS).map(row).collect()
}

/// The items on which over half of the votes are right.
fn won_outright() -> usize {
    let margin = |item| {
        let votes = ANNOTATORS.iter().filter_map(|annotator| vote(item, annotator));
        votes.map(|class| if class == truth(item) { 1 } else { -1 }).sum::<i32>()
    };
    (0..ITEMS).filter(|&item| margin(item) > 0).count()
}

fn with_votes() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("votes.csv", long(|item| format!("t{item}")));
    sandbox
}

#[test]
fn it_labels_items_and_measures_annotators() {
    let sandbox = with_votes();
    sandbox
        .run("consensus votes.csv --item task --annotator worker --label answer -o out.csv --annotators-output who.csv")
        .says(&["525 votes by 4 annotators on 150 items", r#"labels "cat" as "dog""#]);
    let (items, who) = (sandbox.table("out.csv"), sandbox.table("who.csv"));
    let right = items
        .texts("label")
        .iter()
        .enumerate()
        .filter(|(item, label)| *label == CLASSES[truth(*item)])
        .count();
    assert!(right > won_outright(), "{right}");
    assert!(
        sandbox
            .read("out.csv")
            .starts_with("task,label,confidence,votes,p_bird,p_cat,p_dog\nt0,bird,")
    );
    assert_eq!(who.texts("annotator"), ANNOTATORS);
    for (id, accuracy) in [0.9, 0.853, 0.667, 0.999].into_iter().enumerate() {
        assert!(who.numbers("low")[id] < accuracy && accuracy < who.numbers("high")[id], "{id}");
    }
    let json = sandbox.run("consensus votes.csv --json").json();
    assert_eq!(json["annotators"][2]["confusions"][0]["class"], "cat");
}

#[test]
fn every_way_to_save_votes_gives_the_same_file() {
    let (sandbox, plain) = (with_votes(), long(|item| format!("t{item}")));
    let expected = sandbox.run("consensus votes.csv").out;
    let body = plain.split_once('\n').unwrap().1;
    let files = [
        (
            format!(
                "\u{feff}Crowd export\r\n\r\n{}",
                plain.replace(',', ";").replace('\n', "\r\n")
            ),
            "",
        ),
        (plain.replacen("Ann,cat", "ANN , Cat", 3), ""),
        (plain.replace("Bo", "Zoë").replacen('ë', "e\u{308}", 3), ""),
        (format!("{plain}{body}"), ""),
        (format!("{plain}t0,Di,\nt2,Di,ABSTAIN\nt4,Di,skip\n"), "--missing skip"),
        (plain.replace("worker,answer", "who,said"), "--annotator who"),
        (wide(named("")), ""),
        (wide(named("NA")), "--annotator Ann,Bo,Cy,Di"),
        (wide(named("")).replace('\n', ",x\n").replacen(",x", ",batch", 1), "--ignore batch"),
    ];
    for (at, (content, options)) in files.iter().enumerate() {
        sandbox.write("other.csv", content);
        assert!(sandbox.run(&format!("consensus other.csv {options}")).out == expected, "{at}");
    }
}

#[test]
fn minus_one_abstains_only_where_that_is_clear() {
    let sandbox = Sandbox::empty();
    let classes = |arguments: &str| {
        sandbox.run(&format!("consensus --json {arguments}")).json()["classes"].to_string()
    };
    sandbox
        .write("rules.csv", format!("a,b,c\n{}", "0,-1,-1\n-1,1,1\n0,1,-1\n-1,-1,-1\n".repeat(12)));
    assert_eq!(classes("rules.csv"), r#"["0","1"]"#);
    assert_eq!(sandbox.run("consensus rules.csv").table().texts("label")[3], "");
    sandbox.write("signs.csv", format!("a,b,c\n{}", "1,-1,-1\n-1,1,1\n".repeat(12)));
    assert_eq!(classes("signs.csv"), r#"["-1","1"]"#);
    sandbox.write("moods.csv", wide(|class| class.map_or(0, |class| class as i32 - 1).to_string()));
    sandbox.refuses("consensus moods.csv", &["-1", "--missing", "--exact-spelling"]);
    assert_eq!(classes("moods.csv --exact-spelling"), r#"["-1","0","1"]"#);
    assert_eq!(classes("moods.csv --missing -1"), r#"["0","1"]"#);
}

#[test]
fn with_features_the_output_trains_a_model_on_those_alone() {
    let sandbox = with_votes();
    sandbox.write(
        "data.csv",
        format!(
            "task,answer,size,noise\n{}",
            features(|item| format!("t{item},{},", CLASSES[item % 2]))
        ),
    );
    sandbox.run("consensus votes.csv --data data.csv -o out.csv").says(&["1 item without a vote"]);
    let labels = sandbox.table("out.csv").texts("label");
    assert!((0..ITEMS).map(|item| CLASSES[truth(item)]).chain([""]).eq(&labels));
    sandbox.run("train out.csv -o model.json");
    sandbox.write("new.csv", "size,noise\n0.5,1\n2.5,1\n4.5,1\n");
    assert_eq!(sandbox.run("predict model.json new.csv").table().texts("prediction"), CLASSES);

    sandbox.write("unnamed.csv", format!("size,noise\n{}", features(|_| String::new())));
    sandbox.write("numbered.csv", long(|item| item.to_string()));
    assert_eq!(
        sandbox.run("consensus numbered.csv --data unnamed.csv").table().texts("label"),
        labels
    );
    sandbox.write("numbered.csv", long(|item| (item + 1).to_string()));
    sandbox.refuses("consensus numbered.csv --data unnamed.csv", &["from 0 or from 1"]);
    sandbox.refuses(
        "consensus votes.csv --data unnamed.csv",
        &["votes.csv, line 2", "no column \"task\""],
    );
}

#[test]
fn features_may_stand_beside_each_vote() {
    let sandbox = Sandbox::empty();
    let votes = long(|item| format!("t{item},{}.{}", truth(item), item % 10))
        .replace("task,", "task,size,");
    sandbox.write("both.csv", &votes);
    assert_eq!(
        sandbox.run("consensus both.csv --data both.csv").table().texts("size").len(),
        ITEMS
    );
    sandbox.write("both.csv", votes.replace("t1,1.1,Bo", "t1,7,Bo"));
    sandbox.refuses("consensus both.csv --data both.csv", &["line 6", "\"size\"", "--ignore"]);
}

#[test]
fn bad_votes_are_refused_with_their_cause() {
    let (sandbox, plain) = (with_votes(), long(|item| format!("t{item}")));
    let cases: [(String, &[&str]); 6] = [
        (plain.replace("t1,Bo", ",Bo"), &["line 6", "\"task\"", "empty"]),
        (plain.replace("task,worker,answer", "q,who,said"), &["column \"q\"", "--annotator"]),
        (plain.replace("task,", "q,"), &["names the items", "--item"]),
        ("id,a,b\n1,yes,yes\n2,yes,\n".into(), &["two classes"]),
        ("id,a,b\n1,yes,Y\n2,no,N\n".into(), &["mean the same"]),
        ("task,worker,answer\n".into(), &["no rows"]),
    ];
    for (content, phrases) in cases {
        sandbox.write("bad.csv", content);
        sandbox.refuses("consensus bad.csv -o out.csv", phrases);
    }
    sandbox.write("data.csv", "task,size\nt0,1\nt2,2\n");
    sandbox.refuses(
        "consensus votes.csv --data data.csv -o out.csv",
        &["line 5", "\"t1\" is not in data.csv"],
    );
    sandbox.refuses("consensus votes.csv --data data.csv -o data.csv", &["is an input"]);
    assert!(!sandbox.path("out.csv").exists());
}

#[test]
fn an_audit_of_votes_points_here() {
    let sandbox = with_votes();
    sandbox.refuses("audit votes.csv", &["alphaloss consensus"]);
    sandbox.write("wide.csv", wide(named("")));
    sandbox.run("audit wide.csv --label Ann --ignore task").says(&["alphaloss consensus"]);
}
