//! Fills the cache from a server or a folder. Nothing enters it without matching its checksum.

use std::collections::HashMap;
use std::io;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Cache, Entry, Published};
use crate::RobotError;

/// Serves the files of GitHub repositories at `/owner/name/commit/path`.
pub const PUBLIC_SERVER: &str = "https://raw.githubusercontent.com";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const FILE_TIMEOUT: Duration = Duration::from_secs(120);
/// The waits before a busy or failing server is asked again.
const RETRY_PAUSES: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(8)];

/// Why a robot could not be fetched.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    /// The server did not answer, so other robots will fare no better.
    #[error("{url} cannot be reached ({cause}); check the connection, or give a folder of the files with --from")]
    Unreachable {
        /// What was asked for.
        url: String,
        /// What went wrong.
        cause: String,
    },
    /// The server answered with something else than the file.
    #[error("{url} {problem}; try again, or give a folder with the maker's file with --from")]
    WrongAnswer {
        /// What was asked for.
        url: String,
        /// What came back.
        problem: String,
    },
    /// No file in the folder has the checksum.
    #[error("{folder} holds no exact copy of `{path}` from {repository}; put the unedited file anywhere in it")]
    NotInFolder {
        /// The folder that was searched.
        folder: PathBuf,
        /// The file's path in its repository.
        path: String,
        /// The repository and commit.
        repository: String,
    },
    /// The cache cannot be written.
    #[error("{path} cannot be written ({cause}); make room there, or move the cache with XDG_CACHE_HOME")]
    Unwritable {
        /// The file's place in the cache.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

/// Where the makers' files come from.
pub struct Origin(Kind);

enum Kind {
    Server { url: String, agent: ureq::Agent },
    Folder { folder: PathBuf, by_size: HashMap<u64, Vec<PathBuf>> },
}

impl Origin {
    /// A server laid out like [`PUBLIC_SERVER`].
    pub fn server(url: &str) -> Result<Self, RobotError> {
        let address =
            url.parse::<ureq::http::Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let host = address.as_ref().and_then(|uri| uri.host());
        let host = host.ok_or_else(|| RobotError::new(url, "this is not a web address", "begin it with https://"))?;
        #[expect(deprecated, reason = "it lacks post-quantum key exchange, but these files are public and checksummed")]
        let cryptography = rustls::crypto::ring::default_provider().into();
        let mut config = ureq::Agent::config_builder()
            .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(cryptography).build())
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(FILE_TIMEOUT));
        if host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback()) {
            config = config.proxy(None);
        }
        Ok(Self(Kind::Server { url: url.trim_end_matches('/').to_owned(), agent: config.build().into() }))
    }

    /// A folder that holds the files anywhere, under any names: they are found by size and checksum.
    pub fn folder(folder: &Path) -> Result<Self, RobotError> {
        if !folder.is_dir() {
            return Err(RobotError::new(
                folder.display(),
                "this is not a folder",
                "give one that holds the makers' files",
            ));
        }
        let mut by_size = HashMap::<_, Vec<_>>::new();
        for path in walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path) {
            if let Ok(found) = path.metadata() {
                by_size.entry(found.len()).or_default().push(path);
            }
        }
        Ok(Self(Kind::Folder { folder: folder.to_owned(), by_size }))
    }

    fn get(&self, entry: &Entry, file: &Published) -> Result<Vec<u8>, FetchError> {
        match &self.0 {
            Kind::Server { url, agent } => {
                download(agent, format!("{url}/{}/{}/{}", entry.repository, entry.commit, file.path), file)
            }
            Kind::Folder { folder, by_size } => {
                let found = by_size.get(&file.bytes).into_iter().flatten().find_map(|path| file.read_from(path));
                found.ok_or_else(|| FetchError::NotInFolder {
                    folder: folder.clone(),
                    path: file.path.clone(),
                    repository: format!("{} at {:.10}", entry.repository, entry.commit),
                })
            }
        }
    }
}

fn download(agent: &ureq::Agent, url: String, file: &Published) -> Result<Vec<u8>, FetchError> {
    let mut answer = agent.get(&url).call();
    for pause in RETRY_PAUSES {
        if matches!(answer, Err(ureq::Error::StatusCode(429 | 500..))) {
            std::thread::sleep(pause);
            answer = agent.get(&url).call();
        }
    }
    let mut response = match answer {
        Ok(response) => response,
        Err(ureq::Error::StatusCode(status)) => {
            return Err(FetchError::WrongAnswer { url, problem: format!("gave status {status}") });
        }
        Err(cause) => return Err(FetchError::Unreachable { url, cause: cause.to_string() }),
    };
    // The limit is on the decompressed bytes; one more than expected is enough to fail the checksum.
    let mut contents = Vec::new();
    let problem = match io::copy(&mut io::Read::take(response.body_mut().as_reader(), file.bytes + 1), &mut contents) {
        Ok(_) if file.is(&contents) => return Ok(contents),
        Ok(_) => "does not match the catalogue's checksum".to_owned(),
        Err(cause) => format!("broke off ({cause})"),
    };
    Err(FetchError::WrongAnswer { url, problem })
}

impl Cache {
    /// Gets whichever of the robot's files are absent or damaged, and returns how many that was.
    pub fn fetch(&self, entry: &Entry, origin: &Origin) -> Result<usize, FetchError> {
        let mut fetched = 0;
        for (file, path) in self.missing(entry) {
            crate::files::write_atomically(&path, &origin.get(entry, file)?)
                .map_err(|cause| FetchError::Unwritable { path, cause })?;
            fetched += 1;
        }
        Ok(fetched)
    }
}
