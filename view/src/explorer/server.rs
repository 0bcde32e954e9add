//! The explorer's HTTP server. It answers only its own page, on the loopback interface.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor};
use std::net::Ipv4Addr;
use std::time::Duration;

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
/// A tab that has asked for no frame for this long gives its place up to another.
const IDLE_AFTER: Duration = Duration::from_secs(5);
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
        let mut site =
            Site { exhibit, robots, run: format!("{:x}", RandomState::new().hash_one(())), sessions: Vec::new() };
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

fn header_of<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

/// Any port is allowed, because a tunnel may end on another one than ours.
fn is_from_own_page(request: &Request) -> bool {
    let header = |name| header_of(request, name);
    let Some(host) = header("Host") else { return false };
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name))
        && header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

struct Site<'a> {
    exhibit: Exhibit<'a>,
    robots: Vec<&'a RobotResult>,
    /// Tells this server from any other that a page has known at this address.
    run: String,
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
                let folder = self.exhibit.folder;
                let entry = |robot: &&RobotResult| json!({ "name": folder.name(robot), "anchor": folder.anchor(robot), "summary": robot.headline() });
                let robots: Vec<_> = self.robots.iter().map(entry).collect();
                reply("application/json", json!({ "run": self.run, "robots": robots }).to_string())
            }
            (Method::Post, _) if header_of(request, "Run").is_some_and(|run| run != self.run) => {
                text(409, "bodyshop view now shows another run")
            }
            (Method::Post, "/save") => {
                let controls: Controls = body(request)?;
                let saved = self.session(controls.tab, controls.robot)?.save(&controls).map_err(failure)?;
                let file = json!(saved.file);
                self.archive(&saved)
                    .ok_or_else(|| text(500, "the saved files cannot be read"))?
                    .with_header(json_header("Saved", &file))
            }
            (Method::Post, "/open") => {
                let Choice { tab, robot } = body(request)?;
                reply("application/json", self.session(tab, robot)?.describe().to_string())
            }
            (Method::Post, "/frame") => {
                let controls: Controls = body(request)?;
                let (image, readings) =
                    self.session(controls.tab, controls.robot)?.frame(&controls).map_err(failure)?;
                reply("image/jpeg", jpeg(&image, 88)).with_header(json_header("Readings", &readings))
            }
            (Method::Get, _) => self.file(&path).ok_or_else(|| text(404, "the run has no such file"))?,
            _ => text(405, "only the explorer's own requests are answered"),
        })
    }

    fn session(&mut self, tab: u64, robot: usize) -> Result<&mut Session<'a>, Response> {
        let result = self.robots.get(robot).ok_or_else(|| text(404, format!("the run has no robot {robot}")))?;
        let known = self.sessions.iter().position(|session| session.tab == tab).map(|at| self.sessions.remove(at));
        if self.sessions.len() == MOST_TABS {
            if self.sessions[0].last_frame.elapsed() < IDLE_AFTER {
                return Err(text(
                    503,
                    format!("{MOST_TABS} other tabs are running. Close or pause one, and this page will start."),
                ));
            }
            self.sessions.remove(0);
        }
        let session = match known.filter(|session| session.robot == robot) {
            Some(session) => session,
            None => Session::open(self.exhibit, result, tab, robot).map_err(failure)?,
        };
        Ok(self.sessions.push_mut(session))
    }

    fn archive(&self, result: &RobotResult) -> Option<Response> {
        Some(reply("application/zip", self.exhibit.folder.archive(result, None, true)?.1))
    }

    /// The report, an exported robot or policy, or a whole result.
    fn file(&self, url_path: &str) -> Option<Response> {
        let folder = self.exhibit.folder;
        if let Some(result) = self.robots.iter().find(|it| href(&(folder.anchor(it) + ".zip"))[1..] == *url_path) {
            return self.archive(result);
        }
        let files = self.robots.iter().flat_map(|robot| [&robot.file, &robot.policy]).flatten().map(String::as_str);
        let name = files.chain([REPORT]).find(|name| href(name)[1..] == *url_path)?;
        Some(reply(
            if name == REPORT { "text/html; charset=utf-8" } else { "text/plain; charset=utf-8" },
            folder.read(name.as_ref())?,
        ))
    }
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

/// A header is ASCII, so other characters are escaped as JSON allows.
fn json_header(name: &str, value: &serde_json::Value) -> Header {
    let ascii = |unit: u16| if unit < 0x7f { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    header(name, &value.to_string().encode_utf16().map(ascii).collect::<String>())
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("our headers are ASCII")
}
