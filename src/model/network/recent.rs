//! An encoder that does not repeat its latest passes, as a turn would after its rehearsal.

use std::collections::VecDeque;

use super::{Network, Span};
use crate::error::Result;

/// Floats of output that are kept: enough for one turn's passes over short memories.
const KEPT: usize = 1 << 18;

struct Pass {
    tokens: Vec<u32>,
    spans: Vec<Span>,
    out: Vec<f32>,
}

pub struct Recent {
    encoder: Box<dyn Network>,
    passes: VecDeque<Pass>,
}

impl Recent {
    pub fn new(encoder: Box<dyn Network>) -> Self {
        Self { encoder, passes: VecDeque::new() }
    }
}

impl Network for Recent {
    fn forward(&mut self, tokens: &[u32], spans: &[Span], out: &mut Vec<f32>) -> Result<()> {
        if let Some(pass) =
            self.passes.iter().find(|own| own.tokens == tokens && own.spans == spans)
        {
            out.clone_from(&pass.out);
            return Ok(());
        }
        self.encoder.forward(tokens, spans, out)?;
        self.passes.push_back(Pass {
            tokens: tokens.into(),
            spans: spans.into(),
            out: out.clone(),
        });
        while self.passes.iter().map(|pass| pass.out.len()).sum::<usize>() > KEPT {
            self.passes.pop_front();
        }
        Ok(())
    }
}
