//! The explorer's HTTP server. It answers only its own page, on the loopback interface.

use std::io::{self, Cursor};
use std::net::Ipv4Addr;

use bodyshop_record::RobotResult;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tiny_http::{Header, Method, Request};

use super::Exhibit;
use super::session::{Controls, Session};
use crate::web::{THEME_CSS, href, jpeg};

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

const REPORT: &str = "report.html";
/// The library has read a body up to this size before it hands the request over, so none can stall us.
const LARGEST_BODY: usize = 1024;
const MOST_TABS: usize = 4;
const PAGE_POLICY: &str = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

/// A bound port.
pub struct Server(tiny_http::Server);

impl Server {
    /// Listens on 127.0.0.1. Port 0 takes any free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        // Without this, a frame's last packet waits 40 ms for the browser to acknowledge the others.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        tiny_http::Server::from_listener(listener, None).map(Self).map_err(io::Error::other)
    }

    /// The address to open.
    pub fn url(&self) -> String {
        format!("http://{}/", self.0.server_addr())
    }

    /// Serves a run until the process ends.
    pub fn serve(&self, exhibit: Exhibit) {
        let robots = exhibit.folder.results.iter().filter(|result| result.study.is_some()).collect();
        let mut site = Site { exhibit, robots, sessions: Vec::new() };
        for mut request in self.0.incoming_requests() {
            if request.body_length().is_some_and(|length| length > LARGEST_BODY) {
                refuse_large(request);
                continue;
            }
            let response = if is_from_own_page(&request) {
                site.answer(&mut request).unwrap_or_else(|error| error)
            } else {
                text(403, "the explorer answers only its own page, at 127.0.0.1 or localhost")
            };
            // A browser that has gone away is not our failure.
            let _ = request.respond(response);
        }
    }
}

/// The library drains an unread body into one buffer of its declared size, so that must neither block nor be huge.
fn refuse_large(request: Request) {
    if request.body_length() > Some(1 << 26) {
        std::mem::forget(request);
    } else {
        std::thread::spawn(|| request.respond(text(413, format!("a request holds at most {LARGEST_BODY} bytes"))));
    }
}

/// Any port is allowed, because a tunnel may end on another one than ours.
fn is_from_own_page(request: &Request) -> bool {
    let header =
        |name| request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str());
    let Some(host) = header("Host") else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name))
        && header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

struct Site<'a> {
    exhibit: Exhibit<'a>,
    robots: Vec<&'a RobotResult>,
    /// The least recently used first.
    sessions: Vec<Session<'a>>,
}

#[derive(Deserialize)]
struct Choice {
    tab: u64,
    robot: usize,
}

impl<'a> Site<'a> {
    fn answer(&mut self, request: &mut Request) -> Result<Response, Response> {
        let path = request.url().split('?').next().unwrap_or_default().to_owned();
        Ok(match (request.method(), path.as_str()) {
            (Method::Get, "/") => reply("text/html; charset=utf-8", include_str!("../../assets/explorer.html"))
                .with_header(header("Content-Security-Policy", PAGE_POLICY)),
            (Method::Get, "/explorer.js") => reply("text/javascript", include_str!("../../assets/explorer.js")),
            (Method::Get, "/explorer.css") => {
                reply("text/css", [THEME_CSS, include_str!("../../assets/explorer.css")].concat())
            }
            (Method::Get, "/robots") => {
                let entry = |robot: &&RobotResult| {
                    let (name, href) = (self.exhibit.folder.name(robot), robot.file.as_deref().map(href));
                    json!({ "name": name, "summary": summary(robot), "href": href })
                };
                reply("application/json", self.robots.iter().map(entry).collect::<serde_json::Value>().to_string())
            }
            (Method::Post, "/open") => {
                let Choice { tab, robot } = body(request)?;
                reply("application/json", self.session(tab, robot)?.describe().to_string())
            }
            (Method::Post, "/frame") => {
                let controls: Controls = body(request)?;
                let (image, readings) =
                    self.session(controls.tab, controls.robot)?.frame(&controls).map_err(failure)?;
                reply("image/jpeg", jpeg(&image, 88)).with_header(header("Readings", &readings.to_string()))
            }
            (Method::Get, _) => self.file(&path).ok_or_else(|| text(404, "the run has no such file"))?,
            _ => text(405, "only the explorer's own requests are answered"),
        })
    }

    fn session(&mut self, tab: u64, robot: usize) -> Result<&mut Session<'a>, Response> {
        let result = self.robots.get(robot).ok_or_else(|| text(404, format!("the run has no robot {robot}")))?;
        let known = self.sessions.iter().position(|session| session.tab == tab).map(|at| self.sessions.remove(at));
        let session = match known.filter(|session| session.robot == robot) {
            Some(session) => session,
            None => Session::open(self.exhibit, result, tab, robot).map_err(failure)?,
        };
        if self.sessions.len() == MOST_TABS {
            self.sessions.remove(0);
        }
        Ok(self.sessions.push_mut(session))
    }

    /// The report or an exported robot, unless the run's list or a link leads out of its folder.
    fn file(&self, url_path: &str) -> Option<Response> {
        let mut names = self.robots.iter().filter_map(|robot| robot.file.as_deref()).chain([REPORT]);
        let name = names.find(|name| href(name)[1..] == *url_path)?;
        let path = self.exhibit.folder.path.join(name).canonicalize().ok()?;
        let bytes =
            path.starts_with(self.exhibit.folder.path.canonicalize().ok()?).then(|| std::fs::read(path).ok())??;
        Some(reply(if name == REPORT { "text/html; charset=utf-8" } else { "text/plain; charset=utf-8" }, bytes))
    }
}

fn summary(result: &RobotResult) -> String {
    let detail = match (&result.reason, result.original_return.zip(result.mean_return)) {
        // The remedy, after the semicolon, is in the report.
        (Some(reason), _) => format!(": {}", reason.split(';').next().unwrap_or(reason)),
        (None, Some((before, after))) => format!(": return {before:.2} → {after:.2}"),
        (None, None) => String::new(),
    };
    result.status.name().to_owned() + &detail
}

fn body<T: DeserializeOwned>(request: &mut Request) -> Result<T, Response> {
    if request.headers().iter().any(|header| header.field.equiv("Transfer-Encoding") || header.field.equiv("Expect")) {
        return Err(text(411, "send the whole request at once, with its length"));
    }
    serde_json::from_reader(request.as_reader()).map_err(|error| text(400, error))
}

fn reply(content_type: &str, body: impl Into<Vec<u8>>) -> Response {
    Response::from_data(body)
        .with_chunked_threshold(usize::MAX)
        .with_header(header("Content-Type", content_type))
        .with_header(header("Cache-Control", "no-store"))
        .with_header(header("Cross-Origin-Resource-Policy", "same-origin"))
        .with_header(header("X-Content-Type-Options", "nosniff"))
}

fn text(status: u16, message: impl ToString) -> Response {
    reply("text/plain; charset=utf-8", message.to_string()).with_status_code(status)
}

fn failure(error: crate::BoxError) -> Response {
    text(500, error)
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("our headers are ASCII")
}
