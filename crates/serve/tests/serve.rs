//! The server as a browser meets it, over a small site in memory.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};

use regscope_serve::{Error, Server};

const PAGE: &str = include_str!("../../../web/index.html");

fn bind(port: u16) -> Result<Server, Error> {
    let names = ["index.html", "code/a.js", "code/a.wasm", "a.css", "a.svg", "fonts/a.woff2"];
    Server::bind(names.map(|name| (name.to_owned(), PAGE)), port)
}

fn start() -> SocketAddr {
    let server = bind(0).unwrap();
    let address = server.address();
    std::thread::spawn(|| server.run());
    address
}

/// Gives the response's head and body. In HTTP 1.0 the body comes in one piece.
fn ask(address: SocketAddr, request: &str, headers: &str) -> (String, Vec<u8>) {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n").unwrap();
    let mut response = Vec::new();
    stream.read_to_end(&mut response).unwrap();
    let body = response.split_off(response.windows(4).position(|w| w == b"\r\n\r\n").unwrap() + 4);
    (String::from_utf8(response).unwrap(), body)
}

#[test]
fn it_listens_on_loopback_only() {
    let address = bind(0).unwrap().address();
    assert_eq!(address.ip(), Ipv4Addr::LOCALHOST);
    assert_ne!(address.port(), 0);
}

#[test]
fn the_root_is_the_page_whatever_the_query() {
    let address = start();
    for request in ["GET /", "GET /?embed", "GET /index.html"] {
        assert_eq!(ask(address, request, "").1, PAGE.as_bytes(), "{request}");
    }
}

#[test]
fn each_file_has_its_type_and_the_pages_policy() {
    let address = start();
    for (path, kind) in [
        ("", "text/html"),
        ("code/a.js", "text/javascript"),
        ("code/a.wasm", "application/wasm"),
        ("a.css", "text/css"),
        ("a.svg", "image/svg+xml"),
        ("fonts/a.woff2", "font/woff2"),
    ] {
        let (head, body) = ask(address, &format!("HEAD /{path}"), "");
        assert!(head.contains(&format!("content-type: {kind}\r\n")) && body.is_empty(), "{head}");
        let policy = head.lines().find_map(|line| line.strip_prefix("content-security-policy: "));
        assert!(PAGE.contains(&format!("content=\"{}\"", policy.unwrap())), "{head}");
        assert!(policy.unwrap().starts_with("default-src 'none';"), "{head}");
    }
}

#[test]
fn a_client_that_takes_gzip_gets_it() {
    let (head, body) = ask(start(), "GET /code/a.wasm", "Accept-Encoding: br, gzip\r\n");
    assert!(head.contains("content-encoding: gzip"), "{head}");
    let unpacked = std::io::read_to_string(flate2::read::GzDecoder::new(&*body));
    assert_eq!(unpacked.unwrap(), PAGE);
}

#[test]
fn nothing_but_the_sites_own_files_is_served() {
    let address = start();
    for path in ["/Cargo.toml", "/../Cargo.toml", "/%2e%2e/Cargo.toml", "/code/../a.css", "/code/"]
    {
        assert!(ask(address, &format!("GET {path}"), "").0.contains(" 404 "), "{path}");
    }
    assert!(ask(address, "DELETE /a.css", "").0.contains(" 405 "));
}

#[test]
fn a_taken_port_is_named_with_the_way_out() {
    let first = bind(0).unwrap();
    let port = first.address().port();
    let message = bind(port).err().unwrap().to_string();
    assert!(message.starts_with(&format!("port {port} is taken")), "{message}");
    assert!(message.contains("--port 0"), "{message}");
}

#[test]
fn a_page_without_a_policy_is_not_served() {
    let files = [("index.html".to_owned(), "<title>regscope</title>")];
    assert!(matches!(Server::bind(files, 0), Err(Error::NoPage)));
}
