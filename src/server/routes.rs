//! Townsfolk's own routes.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{Path, State, rejection::PathRejection},
    http::{HeaderMap, StatusCode, header::ACCEPT},
    response::IntoResponse,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    Cast,
    answer::{Answer, Refusal, object},
    work::Work,
};
use crate::{Error, Persona, protocol::Call, store::DEFAULT_PLAYER, sync::locked};

/// What acts on the last turn, and not on the NPC.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Rein {
    Decide { allow: bool },
    Cancel {},
    Interrupt { heard: String },
}

pub async fn npcs(State(cast): State<Arc<Cast>>) -> Json<Value> {
    let entry = |(id, persona): &(String, Persona)| json!({ "id": id, "name": persona.name, "description": persona.description, "greeting": persona.greeting });
    Json(json!({ "npcs": Value::from_iter(cast.personas.iter().map(entry)) }))
}

/// Takes a field out of a body. Null counts as absent.
pub fn taken<T: DeserializeOwned>(body: &mut Value, key: &str) -> Answer<Option<T>> {
    let value = body.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default();
    Ok(serde_json::from_value(value).map_err(|cause| Error::input(format!("`{key}`: {cause}")))?)
}

pub async fn call(
    State(cast): State<Arc<Cast>>,
    path: Result<Path<(String, String)>, PathRejection>,
    headers: HeaderMap,
    body: Body,
) -> Answer {
    let Path((npc, method)) = path.map_err(|_| Refusal::not_found("the path is not UTF-8"))?;
    let mut arguments = object(body).await?;
    let player: String = taken(&mut arguments, "player")?.unwrap_or(DEFAULT_PLAYER.into());
    let accepts_events = headers.get(ACCEPT).is_some_and(|kinds| kinds == "text/event-stream");
    let streams = taken(&mut arguments, "stream")?.unwrap_or(accepts_events);
    if ["decide", "cancel", "interrupt"].contains(&method.as_str()) {
        let rein = serde_json::from_value(json!({ &method: arguments }))
            .map_err(|cause| Error::input(format!("{method}: {cause}")))?;
        return pull(&cast, &npc, &player, rein).await;
    }
    let mut call = Call::parse(&method, arguments).map_err(|error| match error.to_string() {
        message if message.starts_with(&format!("{method}: unknown method `{method}`")) => {
            Refusal::not_found(message)
        }
        _ => error.into(),
    })?;
    let restores = matches!(call, Call::Restore { .. });
    if let Call::Snapshot { slot } | Call::Restore { slot } = &mut call {
        *slot = cast.slot(slot)?;
        if restores && !slot.exists() {
            return Err(Refusal::not_found("there is no such slot; take a snapshot first"));
        }
    }
    let mut work = Work::begin(&cast, &npc, &player, call).await?;
    work.can_decide = streams;
    if streams {
        return work.stream(|event| vec![event.to_string()]).await;
    }
    Ok(Json(json!({ "result": work.result().await? })).into_response())
}

async fn pull(cast: &Cast, npc: &str, player: &str, rein: Rein) -> Answer {
    let last = locked(&cast.place(npc, player).await?.turn).clone();
    let request = last.ok_or_else(|| {
        Error::input("this NPC has no turn with this player; say something first")
    })?;
    let request = locked(&request);
    match rein {
        Rein::Decide { allow } => request.turn()?.decide(allow),
        Rein::Cancel {} => request.turn()?.cancel(),
        Rein::Interrupt { heard } => request.turn()?.interrupt(&heard),
    }
    Ok(Json(json!({ "result": null })).into_response())
}

pub async fn unknown() -> Refusal {
    Refusal::not_found("there is no such route; /openapi.json lists them")
}

pub async fn wrong_method() -> Refusal {
    Refusal::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "wrong_method",
        "this route takes another HTTP method; see /openapi.json",
    )
}
