//! One HTTP request to an endpoint. All of the network code for remote models is here.

use std::{io::Read, time::Duration};

use crate::config::Endpoint;

pub struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: Box<dyn Read>,
}

pub struct Failure {
    pub cause: String,
    /// The request may have been taken up, and so may be billed.
    pub was_sent: bool,
}

pub struct Transport(#[cfg(feature = "remote")] ureq::Agent);

#[cfg(feature = "remote")]
impl Transport {
    pub fn new(endpoint: &Endpoint) -> Self {
        let is_local =
            ["//localhost", "//127.", "//[::1]"].iter().any(|host| endpoint.host().contains(host));
        let proxy = ureq::Proxy::try_from_env().filter(|_| !is_local);
        // A redirect would take the key to a host that nobody chose.
        let client = crate::model::http::client().max_redirects(0).proxy(proxy);
        Self(client.timeout_global(Some(endpoint.timeout)).build().new_agent())
    }

    pub fn post(&self, endpoint: &Endpoint, route: &str, body: &str) -> Result<Response, Failure> {
        let request = self.0.post(endpoint.address(route)).content_type("application/json");
        let request = match (&endpoint.key, &endpoint.azure_version) {
            (Some(key), Some(_)) => request.header("api-key", key),
            (Some(key), None) => request.header("Authorization", format!("Bearer {key}")),
            (None, _) => request,
        };
        let response = request.send(body).map_err(|cause| match cause {
            ureq::Error::Timeout(stage) => Failure {
                cause: format!("no answer in {} s", endpoint.timeout.as_secs_f32()),
                was_sent: !matches!(stage, ureq::Timeout::Resolve | ureq::Timeout::Connect),
            },
            ureq::Error::Io(cause) => Failure {
                was_sent: matches!(
                    cause.kind(),
                    std::io::ErrorKind::UnexpectedEof | std::io::ErrorKind::ConnectionReset
                ),
                cause: cause.to_string(),
            },
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                Failure { cause: "its address is not sound".into(), was_sent: false }
            }
            other => Failure { cause: other.to_string(), was_sent: false },
        })?;
        let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.trim());
        let seconds = |name: &str, unit: f64| {
            Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
        };
        let until_date = || {
            let date = jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(header("retry-after")?)
                .ok()?;
            Some(jiff::Timestamp::now().duration_until(date).try_into().unwrap_or_default())
        };
        let retry_after = seconds("retry-after-ms", 0.001)
            .or_else(|| seconds("retry-after", 1.0))
            .or_else(until_date);
        Ok(Response {
            status: response.status().as_u16(),
            retry_after,
            body: Box::new(response.into_body().into_reader()),
        })
    }
}

#[cfg(not(feature = "remote"))]
impl Transport {
    pub fn new(_: &Endpoint) -> Self {
        Self()
    }

    pub fn post(&self, endpoint: &Endpoint, route: &str, _: &str) -> Result<Response, Failure> {
        let cause = format!("this build cannot reach {}", endpoint.address(route));
        Err(Failure { cause, was_sent: false })
    }
}
