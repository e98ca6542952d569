//! Serves the built page on loopback.
//!
//! The files are given in memory and looked up by their exact names, so no request reaches the disk.

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use tower_http::compression::CompressionLayer;

pub const DEFAULT_PORT: u16 = 8080;
const INDEX: &str = "index.html";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the site has no {INDEX} with a content security policy")]
    NoPage,
    #[error("port {0} is taken: choose another with --port, or any free one with --port 0")]
    PortTaken(u16),
    #[error("cannot listen on port {0}: {1}")]
    Listen(u16, io::Error),
}

struct Site {
    files: HashMap<String, Bytes>,
    policy: String,
}

pub struct Server {
    site: Site,
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Takes each file's path within the site, and its content. Port 0 is any free one.
    pub fn bind(
        files: impl IntoIterator<Item = (String, impl Into<Bytes>)>,
        port: u16,
    ) -> Result<Server, Error> {
        let files = files.into_iter().map(|(path, bytes)| (path.replace('\\', "/"), bytes.into()));
        let files: HashMap<String, Bytes> = files.collect();
        let policy = files.get(INDEX).and_then(|page| policy(page)).ok_or(Error::NoPage)?;
        let refusal = |error: io::Error| match error.kind() {
            io::ErrorKind::AddrInUse => Error::PortTaken(port),
            _ => Error::Listen(port, error),
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refusal)?;
        let address = listener.local_addr().map_err(refusal)?;
        Ok(Server { site: Site { files, policy }, listener, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Says where the page is, and answers until the process ends.
    pub fn run(self) -> io::Result<()> {
        println!("Serving regscope at http://{}/ (Ctrl-C stops it)", self.address);
        let site = Arc::new(self.site);
        let answer = axum::routing::get(move |uri: Uri| async move { site.answer(uri.path()) });
        let router = Router::new().fallback_service(answer).layer(CompressionLayer::new());
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        })
    }
}

impl Site {
    fn answer(&self, path: &str) -> Response {
        let name = path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or(INDEX);
        let Some(bytes) = self.files.get(name) else {
            return (StatusCode::NOT_FOUND, "There is no such file.\n").into_response();
        };
        let headers = [
            (header::CONTENT_TYPE, mime_guess::from_path(name).first_raw().unwrap_or("text/plain")),
            (header::CONTENT_SECURITY_POLICY, &self.policy),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            // The next server on this port may be another release.
            (header::CACHE_CONTROL, "no-cache"),
        ];
        (headers, bytes.clone()).into_response()
    }
}

/// The page's own policy. As a header it also binds the service worker.
fn policy(page: &[u8]) -> Option<String> {
    let (_, rest) = str::from_utf8(page).ok()?.split_once(r#""Content-Security-Policy""#)?;
    let (_, content) = rest.split_once("content=\"")?;
    content.split('"').next().map(str::to_owned)
}
