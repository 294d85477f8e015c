//! The town's page and routes.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State, rejection::PathRejection},
    routing::{get, post},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::{
    Cast,
    answer::{Answer, Refusal, object},
    file,
    work::settled,
};
use crate::{Error, config::within, town::study::feed::Feed};

/// A day of ten-second steps.
const MAX_STEPS: u32 = 8640;

struct Served {
    feed: Feed,
    stepping: Arc<Semaphore>,
}

type Shared = State<Arc<Served>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Advance {
    steps: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Whisper {
    name: String,
    thought: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetState {
    object: String,
    state: String,
}

/// With no town, only the page is there, to say how to get one.
pub fn routes(feed: Option<Feed>) -> Router<Arc<Cast>> {
    let page = Router::new()
        .route("/town", file("text/html", include_str!("page/town.html")))
        .route("/town.css", file("text/css", include_str!("page/town.css")))
        .route("/town.js", file("text/javascript", include_str!("page/town.js")))
        .route("/town-map.js", file("text/javascript", include_str!("page/town-map.js")))
        .route("/town-record.js", file("text/javascript", include_str!("page/town-record.js")));
    let Some(feed) = feed else {
        return page.route(
            "/v1/town",
            get(async || {
                Refusal::not_found("no town is being served; start the server with --town SAVE")
            }),
        );
    };
    let routes = Router::new()
        .route("/v1/town", get(async |State(served): Shared| Json(served.feed.setting())))
        .route("/v1/town/events/{skipped}", get(events))
        .route("/v1/town/memories/{name}", get(memories))
        .route("/v1/town/advance", post(advance))
        .route("/v1/town/whisper", post(whisper))
        .route("/v1/town/set_state", post(set_state));
    page.merge(routes.with_state(Arc::new(Served { feed, stepping: Arc::new(Semaphore::new(1)) })))
}

async fn arguments<T: DeserializeOwned>(body: Body) -> Answer<T> {
    Ok(serde_json::from_value(object(body).await?)
        .map_err(|cause| Error::input(format!("the body: {cause}")))?)
}

async fn events(
    State(served): Shared,
    path: Result<Path<u32>, PathRejection>,
) -> Answer<Json<Value>> {
    let Path(skipped) =
        path.map_err(|_| Error::input("the path must end in the number of events to skip"))?;
    settled(served.feed.events(skipped)).await.map(Json)
}

async fn memories(
    State(served): Shared,
    path: Result<Path<String>, PathRejection>,
) -> Answer<Json<Value>> {
    let Path(name) = path.map_err(|_| Refusal::not_found("the path is not UTF-8"))?;
    settled(served.feed.memories(&name).map_err(|error| Refusal::not_found(error.to_string()))?)
        .await
        .map(Json)
}

async fn advance(State(served): Shared, body: Body) -> Answer<Json<Value>> {
    let Advance { steps } = arguments(body).await?;
    within("steps", steps, 0..=MAX_STEPS)?;
    let permit = Arc::clone(&served.stepping)
        .try_acquire_owned()
        .map_err(|_| Refusal::busy("the town is being advanced already"))?;
    let town = &served.feed.town;
    // The town holds the permit, so a client that leaves cannot pile up steps.
    let (view, saved) =
        (town.advance(steps), town.call(move |run| run.save(false).map(|()| drop(permit))));
    let (view, saved) = (settled(view).await, settled(saved).await);
    Ok(Json(json!({ "result": saved.and(view)? })))
}

async fn whisper(State(served): Shared, body: Body) -> Answer<Json<Value>> {
    let Whisper { name, thought } = arguments(body).await?;
    Ok(Json(json!({ "result": settled(served.feed.town.whisper(&name, &thought)).await? })))
}

async fn set_state(State(served): Shared, body: Body) -> Answer<Json<Value>> {
    let SetState { object, state } = arguments(body).await?;
    Ok(Json(json!({ "result": settled(served.feed.town.set_state(&object, &state)).await? })))
}
