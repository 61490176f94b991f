//! HTTP on the loopback interface, for whoever holds the printed address and nobody else.

use std::convert::Infallible;
use std::fmt::Display;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use subtle::ConstantTimeEq;

use crate::{Error, Result};

/// Browsers add the cookies of every other program on localhost.
const MOST_HEADER_BYTES: usize = 64 << 10;
const MOST_BODY_BYTES: usize = 1 << 10;
/// The wait after a connection could not be taken, as when file handles have run out.
const RETRY: Duration = Duration::from_millis(100);
const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

/// Where the page is served.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Addresses {
    /// The page. Whoever knows this can read the rows and answer.
    pub page: String,
    /// Leads to the page once. It is for starting a browser, whose arguments other users can see.
    pub launch: String,
}

/// A request that has been let in. The `path` follows the token.
pub(super) struct Request {
    pub method: Method,
    pub path: String,
    pub body: Bytes,
}

pub(super) struct Reply {
    status: StatusCode,
    media_type: &'static str,
    body: Bytes,
    location: Option<String>,
}

impl Reply {
    pub fn new(media_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self { status: StatusCode::OK, media_type, body: body.into(), location: None }
    }

    pub fn refusal(status: StatusCode, reason: impl Display) -> Self {
        Self { status, ..Self::new("text/plain", reason.to_string()) }
    }

    fn into_response(self) -> Response<Full<Bytes>> {
        let typed = (header::CONTENT_TYPE, format!("{}; charset=utf-8", self.media_type));
        let fixed = HEADERS.map(|(name, value)| (name, value.to_owned()));
        let headers =
            fixed.into_iter().chain([typed]).chain(Some(header::LOCATION).zip(self.location));
        let response = Response::builder().status(self.status);
        let response =
            headers.fold(response, |response, (name, value)| response.header(name, value));
        response.body(self.body.into()).expect("no header comes from a request or from the data")
    }
}

pub(super) struct Server {
    listener: TcpListener,
    gate: Gate,
}

struct Gate {
    port: u16,
    token: String,
    launch_token: String,
    launched: AtomicBool,
}

impl Server {
    pub fn bind(port: u16) -> Result<Self> {
        let bind = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            let (port, token, launch_token) = (listener.local_addr()?.port(), token()?, token()?);
            Ok(Self { listener, gate: Gate { port, token, launch_token, launched: false.into() } })
        };
        bind().map_err(|source| Error::CannotServe { port, source })
    }

    /// Serves on a thread of its own. `respond` may block.
    pub fn start(
        self,
        respond: impl Fn(Request) -> Reply + Send + Sync + 'static,
    ) -> Result<Addresses> {
        let Self { listener, gate } = self;
        let port = gate.port;
        let address = |token| format!("http://{}:{port}/{token}/", Ipv4Addr::LOCALHOST);
        let addresses =
            Addresses { page: address(&gate.token), launch: address(&gate.launch_token) };
        let start = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let listener =
                runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
            let serve = move || runtime.block_on(accept(listener, gate.into(), Arc::new(respond)));
            std::thread::Builder::new().spawn(serve)
        };
        start().map(|_| addresses).map_err(|source| Error::CannotServe { port, source })
    }
}

type Responder = Arc<dyn Fn(Request) -> Reply + Send + Sync>;

async fn accept(listener: tokio::net::TcpListener, gate: Arc<Gate>, respond: Responder) {
    let mut connection = http1::Builder::new();
    connection.max_buf_size(MOST_HEADER_BYTES).timer(TokioTimer::new());
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(RETRY).await;
            continue;
        };
        let (gate, respond) = (gate.clone(), respond.clone());
        let service = service_fn(move |request| {
            let reply = handle(request, gate.clone(), respond.clone());
            async {
                Ok::<_, Infallible>(reply.await.unwrap_or_else(|refusal| refusal).into_response())
            }
        });
        tokio::spawn(connection.serve_connection(TokioIo::new(stream), service));
    }
}

async fn handle(
    request: hyper::Request<Incoming>,
    gate: Arc<Gate>,
    respond: Responder,
) -> Result<Reply, Reply> {
    let (method, path) = (request.method().clone(), gate.admit(&request)?.to_owned());
    let body = Limited::new(request.into_body(), MOST_BODY_BYTES).collect().await;
    let body = body.map_err(|error| Reply::refusal(StatusCode::PAYLOAD_TOO_LARGE, error))?;
    let request = Request { method, path, body: body.to_bytes() };
    let reply = tokio::task::spawn_blocking(move || respond(request)).await;
    reply.map_err(|error| Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR, error))
}

impl Gate {
    /// The path after the token, or else the reply that sends the request away.
    fn admit<'a>(&self, request: &'a hyper::Request<Incoming>) -> Result<&'a str, Reply> {
        let forbidden = |reason| Err(Reply::refusal(StatusCode::FORBIDDEN, reason));
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        // Another site's name can be made to point here, so only our own names will do.
        let host = header(header::HOST).unwrap_or("");
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        if !["127.0.0.1", "localhost"].contains(&name) || port.parse() != Ok(self.port) {
            return forbidden("this server answers only under its own address");
        }
        let is_ours = |origin: &str| origin.strip_prefix("http://") == Some(host);
        if !header(header::ORIGIN).map_or(request.method() == Method::GET, is_ours) {
            return forbidden("this server answers only its own page");
        }

        let path = request.uri().path().trim_start_matches('/');
        let (token, rest) = path.split_once('/').map_or((path, None), |(a, b)| (a, Some(b)));
        let is = |secret: &str| bool::from(token.as_bytes().ct_eq(secret.as_bytes()));
        let launches = || is(&self.launch_token) && !self.launched.swap(true, Ordering::Relaxed);
        match rest {
            Some(rest) if is(&self.token) => Ok(rest),
            _ if is(&self.token) || launches() => Err(Reply {
                location: Some(format!("/{}/", self.token)),
                ..Reply::refusal(StatusCode::SEE_OTHER, "")
            }),
            _ => forbidden(
                "open the address that alphaloss review printed; it changes with each start",
            ),
        }
    }
}

/// 128 bits from the system's generator.
fn token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
