//! Everything that the server hands out: the page's three files, and the session.

use hyper::body::Bytes;
use hyper::{Method, StatusCode};
use serde::Deserialize;
use serde_json::Value;

use super::server::{Reply, Request};
use super::session::Session;
use crate::corrections::row_numbered;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    row: u64,
    class: Option<u32>,
    /// The row's answer as the page last saw it.
    seen: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Skip {
    row: u64,
    skipped: bool,
}

pub(super) fn respond(session: &Session, request: Request) -> Reply {
    route(session, &request).unwrap_or_else(|error| {
        let status = match error {
            Error::NoSuchRow(_) | Error::BadRequest(_) => StatusCode::BAD_REQUEST,
            Error::AnsweredElsewhere(_) => StatusCode::CONFLICT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Reply::refusal(status, error)
    })
}

fn route(session: &Session, Request { method, path, body }: &Request) -> Result<Reply> {
    let data = &session.rows.data;
    let row =
        |number: u64| row_numbered(data, number as f64).ok_or(Error::NoSuchRow(number as f64));
    let json = |value: Value| Reply::new("application/json", value.to_string());
    let asked_row = path.strip_prefix("rows/").and_then(|number| number.parse().ok());
    Ok(match (method, &**path, asked_row) {
        (&Method::GET, "", _) => Reply::new("text/html", include_str!("page/index.html")),
        (&Method::GET, "page.css", _) => Reply::new("text/css", include_str!("page/page.css")),
        (&Method::GET, "page.js", _) => Reply::new("text/javascript", include_str!("page/page.js")),
        (&Method::GET, "setup", _) => json(session.setup()),
        (&Method::GET, "status", _) => json(session.status()?),
        (&Method::GET, "answers", _) => json(session.answers()?),
        (&Method::GET, "mended.csv", _) => Reply::new("text/csv", session.mended_data()?),
        (&Method::GET, _, Some(number)) => json(session.row(row(number)?)?),
        (&Method::POST, "answers", _) => {
            let answer: Answer = parse(body)?;
            if answer.class.is_some_and(|class| class as usize >= data.encoding.classes().len()) {
                return Err(Error::BadRequest("there is no such class".into()));
            }
            session.answer(row(answer.row)?, answer.class, answer.seen)?;
            json(session.status()?)
        }
        (&Method::POST, "skips", _) => {
            let skip: Skip = parse(body)?;
            session.skip(row(skip.row)?, skip.skipped)?;
            json(session.status()?)
        }
        _ => Reply::refusal(StatusCode::NOT_FOUND, "there is no such page"),
    })
}

fn parse<'a, T: Deserialize<'a>>(body: &'a Bytes) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| Error::BadRequest(error.to_string()))
}
