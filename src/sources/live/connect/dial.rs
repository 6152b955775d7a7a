//! Opens the connection that TLS and HTTP then run over: directly, or through a proxy.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use tower::{BoxError, ServiceExt};

use super::proxy::Proxy;

trait Io: Read + Write + Send + Unpin {}

impl<T: Read + Write + Send + Unpin> Io for T {}

pub struct Stream {
    io: Box<dyn Io>,
    /// It ends at a proxy that needs each request's whole URL.
    is_forwarded: bool,
}

/// `tls` is for a proxy that itself speaks HTTPS.
pub async fn dial(server: Uri, proxy: Option<Proxy>, tls: Arc<rustls::ClientConfig>) -> Result<Stream, BoxError> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let is_forwarded = proxy.as_ref().is_some_and(|proxy| proxy.forwards_to(&server));
    let io: Box<dyn Io> = match proxy {
        None => Box::new(tcp.oneshot(server).await?),
        Some(proxy) if is_forwarded => Box::new(HttpsConnector::from((tcp, tls)).oneshot(proxy.address).await?),
        Some(proxy) if proxy.is_socks() => {
            let mut socks = SocksV5::new(proxy.address, tcp);
            if let Some((user, password)) = proxy.login {
                socks = socks.with_auth(user, password);
            }
            Box::new(socks.oneshot(server).await?)
        }
        Some(proxy) => {
            let mut tunnel = Tunnel::new(proxy.address.clone(), HttpsConnector::from((tcp, tls)));
            if let Some(authorization) = proxy.authorization() {
                tunnel = tunnel.with_auth(authorization);
            }
            Box::new(tunnel.oneshot(server).await?)
        }
    };
    Ok(Stream { io, is_forwarded })
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_forwarded)
    }
}

impl Read for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: ReadBufCursor) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(context, buffer)
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}
