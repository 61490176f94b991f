//! The review's server: who gets in, and what happens to the answers. `tests/browser` has the page.
#![cfg(feature = "review")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, repository};

const REVIEW: &str = "review train.csv --corrections checks.csv --no-open --alpha 1 -C 1";

struct Running {
    process: Child,
    host: String,
    token: String,
}

impl Running {
    fn start(sandbox: &Sandbox, more: &str) -> Self {
        Self::of(sandbox, &format!("{REVIEW} {more}"))
    }

    fn of(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(arguments);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next();
        let line = line.expect("the review did not start").unwrap();
        let [_, _, host, token, _] = line.split('/').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        Self { process, host: host.into(), token: token.into() }
    }

    /// The status, and the whole response.
    fn send(&self, opening: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        let length = body.len();
        let request = format!(
            "{opening} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        // A server that leaves a request unread resets the connection after its reply.
        _ = stream.read_to_end(&mut response);
        let response = String::from_utf8(response).unwrap();
        (response[9..12].parse().unwrap(), response)
    }

    fn as_page(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}", self.host);
        self.send(&format!("{method} /{}/{path}", self.token), &headers, body)
    }

    fn answer(&self, row: u64, class: u32) -> (u16, String) {
        self.as_page("POST", "answers", &json!({ "row": row, "class": class }).to_string())
    }

    fn body(&self, path: &str) -> String {
        self.as_page("GET", path, "").1.split_once("\r\n\r\n").unwrap().1.into()
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.body("status")).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn only_the_printed_address_gets_in() {
    let case = Sandbox::case("planted-label-flips");
    let review = Running::start(&case, "");
    let Running { host, token, .. } = &review;
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
    let (status, page) = review.as_page("GET", "", "");
    assert!(status == 200 && page.contains("content-security-policy: default-src 'none'"));

    let (ours, answer) = (format!("Host: {host}"), r#"{"row":1,"class":0}"#);
    let renamed = ours.replace("127.0.0.1", "review.invalid");
    for (opening, headers) in [
        ("GET /".into(), ours.clone()),
        ("GET /status".into(), ours.clone()),
        (format!("GET /{}/status", &token[1..]), ours.clone()),
        (format!("GET /{token}/status"), renamed),
        (format!("POST /{token}/answers"), ours.clone()),
        (format!("POST /{token}/answers"), format!("{ours}\r\nOrigin: http://review.invalid")),
    ] {
        assert_eq!(review.send(&opening, &headers, answer).0, 403, "{opening} {headers}");
    }
    for path in ["train.csv", "checks.csv", "../train.csv"] {
        assert_eq!(review.as_page("GET", path, "").0, 404);
    }
    assert_eq!(review.as_page("POST", "answers", &format!("{answer:2000}")).0, 413);
    assert_eq!(
        [(0, 0), (601, 0), (1, 2)].map(|(row, class)| review.answer(row, class).0),
        [400; 3]
    );
    assert!(case.table("checks.csv").rows.is_empty());
}

#[test]
fn answers_belong_to_one_process_and_one_data_file() {
    let case = Sandbox::case("planted-label-flips");
    drop(Running::start(&case, ""));
    let review = Running::start(&case, "--threads 1");
    assert_eq!(review.answer(7, 1).0, 200);
    assert!(review.body("mended.csv").lines().nth(7).unwrap().ends_with(",checked"));
    case.refuses(REVIEW, &["checks.csv", "another review"]);
    let port = review.host.split_once(':').unwrap().1;
    let other = format!("review train.csv --corrections other.csv --no-open --port {port}");
    case.write(".other.csv.lock", "");
    case.refuses(&other, &[port]);
    drop(review);

    let data = case.read("train.csv");
    case.write("train.csv", data.replace(',', ";").replace('\n', "\r\n"));
    assert_eq!(Running::start(&case, "--ignore 1").status()["checked"], 1);
    let mut lines: Vec<&str> = data.lines().collect();
    lines.swap(100, 101);
    case.write("train.csv", lines.join("\n"));
    case.refuses(REVIEW, &["checks.csv", "have changed"]);
    case.refuses("review train.csv --corrections train.csv --no-open", &["is an input"]);
}

#[test]
fn an_answer_that_cannot_be_saved_is_not_taken() {
    let case = Sandbox::case("planted-label-flips");
    let review = Running::start(&case, "");
    review.answer(1, 0);
    let edited = case.read("checks.csv") + "2,,1,\n";
    case.write("checks.csv", &edited);
    let (status, reply) = review.answer(3, 0);
    assert!(status == 500 && reply.contains("another program"), "{reply}");
    assert_eq!((review.status()["checked"].as_u64(), case.read("checks.csv")), (Some(1), edited));
    drop(review);
    assert_eq!(Running::start(&case, "").status()["checked"], 2);
}

#[test]
fn a_skipped_row_stays_skipped_and_is_no_answer() {
    let case = Sandbox::case("planted-label-flips");
    let skip = |review: &Running, row: &Value, skipped: bool| {
        let body = json!({ "row": row, "skipped": skipped }).to_string();
        assert_eq!(review.as_page("POST", "skips", &body).0, 200);
    };
    let review = Running::start(&case, "");
    let first = review.status()["next"]["row"].clone();
    skip(&review, &first, true);
    drop(review);

    let review = Running::start(&case, "");
    assert_ne!(review.status()["next"]["row"], first);
    assert_eq!(review.status()["checked"], 0);
    review.answer(7, 1);
    skip(&review, &json!(7), true);
    assert_eq!(case.table("checks.csv").texts("checked"), ["", "1"]);
    let audit = case.run("audit train.csv --corrections checks.csv --alpha 1 -C 1 --json");
    assert_eq!(audit.json()["checks"]["checked"], 1);
    skip(&review, &first, false);
    assert_eq!(case.table("checks.csv").texts("row"), ["7"]);
}

#[test]
fn a_review_resumes_from_an_audit_and_keeps_its_file() {
    let case = Sandbox::case("planted-label-flips");
    let audit = case.run("audit train.csv --keep *").out.replacen(",true,,", ",true,0,", 3);
    case.write("checks.csv", &audit);
    assert_eq!(Running::start(&case, "").status()["checked"], 3);
    assert_eq!(case.table("checks.csv").texts("checked"), ["0"; 3]);
    assert_eq!(case.read("checks.previous.csv"), audit);
}

#[test]
fn the_commands_of_the_guide_run() {
    let sandbox = Sandbox::empty();
    sandbox.copy("datasets", "datasets");
    let guide = std::fs::read_to_string(repository().join("docs/find-wrong-labels.md")).unwrap();
    for arguments in guide.lines().filter_map(|line| line.strip_prefix("alphaloss ")) {
        if arguments.starts_with("review") {
            let review = Running::of(&sandbox, &format!("{arguments} --no-open"));
            assert_eq!(review.answer(1, 0).0, 200);
        } else {
            sandbox.run(&arguments.replace('\'', ""));
        }
    }
    assert!(sandbox.files().contains(&"model.json".into()));
}
