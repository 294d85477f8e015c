//! NPCs over HTTP. `openapi.json` describes the routes.

mod answer;
mod cast;
mod door;
mod openai;
mod routes;
mod town;
mod work;

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    http::header::CONTENT_TYPE,
    middleware,
    routing::{MethodRouter, get, post},
};
pub use cast::Cast;
pub use door::Door;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::sync::Semaphore;

use crate::{Error, ErrorKind, Result, town::study::feed::Feed};

const MAX_CONNECTIONS: usize = 512;
/// How long a client may take over the head of a request, and then over its body.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    door: Door,
    cast: Cast,
    pub town: Option<Feed>,
}

fn file(kind: &'static str, text: &'static str) -> MethodRouter<Arc<Cast>> {
    get(async move || ([(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], text))
}

impl Server {
    pub fn bind(address: SocketAddr, door: Door, cast: Cast) -> Result<Self> {
        let bind = || {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            std::io::Result::Ok(Self {
                address: listener.local_addr()?,
                listener,
                door,
                cast,
                town: None,
            })
        };
        bind().map_err(|cause| {
            Error::new(
                ErrorKind::Io,
                format!("cannot listen on {address}: {cause}; choose another --port or --host"),
            )
        })
    }

    pub fn url(&self) -> String {
        let ip = Some(self.address.ip())
            .filter(|ip| !ip.is_unspecified())
            .unwrap_or(Ipv4Addr::LOCALHOST.into());
        format!("http://{}", SocketAddr::new(ip, self.address.port()))
    }

    /// Serves until the process ends. The engine has its own threads, so one is enough here.
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.and_then(|runtime| runtime.block_on(self.accept()));
        served.map_err(|cause| Error::new(ErrorKind::Io, format!("the server stopped: {cause}")))
    }

    async fn accept(self) -> std::io::Result<()> {
        let cast = Arc::new(self.cast);
        tokio::spawn(Arc::clone(&cast).close_idle_talks());
        let routes = Router::new()
            .route("/", file("text/html", include_str!("page/index.html")))
            .route("/style.css", file("text/css", include_str!("page/style.css")))
            .route("/api.js", file("text/javascript", include_str!("page/api.js")))
            .route("/workbench.js", file("text/javascript", include_str!("page/workbench.js")))
            .route("/openapi.json", file("application/json", include_str!("openapi.json")))
            .route("/v1/npcs", get(routes::npcs))
            .route("/v1/npcs/{npc}/{method}", post(routes::call))
            .route("/v1/models", get(openai::models))
            .route("/v1/chat/completions", post(openai::chat))
            .merge(town::routes(self.town))
            .fallback(routes::unknown)
            .method_not_allowed_fallback(routes::wrong_method)
            .with_state(cast)
            .layer(middleware::from_fn_with_state(Arc::new(self.door), door::admit));
        let (listener, room) = (
            tokio::net::TcpListener::from_std(self.listener)?,
            Arc::new(Semaphore::new(MAX_CONNECTIONS)),
        );
        while let Ok(place) = Arc::clone(&room).acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file handles, most likely, until some client leaves.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let connection = hyper::server::conn::http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(PATIENCE)
                .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
            tokio::spawn(async move { drop((connection.await, place)) });
        }
        Ok(())
    }
}
