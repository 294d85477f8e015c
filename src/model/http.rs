//! The HTTP client that downloads and remote models share.

use std::{sync::Arc, time::Duration};

use ureq::{
    Agent,
    config::ConfigBuilder,
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

pub fn client() -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "ring builds anywhere with a C compiler")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .user_agent("townsfolk")
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(15)))
}
