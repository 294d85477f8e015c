//! T5 as a summary model, from candle-transformers.

use std::collections::HashMap;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::t5::{Config, T5EncoderModel, T5ForConditionalGeneration};
use serde_json::Value;
use tokenizers::Tokenizer;

use super::{fetch::Source, text::read_tokenizer, weights::Checkpoint};
use crate::error::{Error, Result};

pub struct T5 {
    encoder: T5EncoderModel,
    decoder: T5ForConditionalGeneration,
    tokenizer: Tokenizer,
    start: u32,
    end: u32,
    device: Device,
}

impl T5 {
    pub(super) fn load(source: &Source, config: Value, device: &Device) -> Result<Self> {
        let mut config: Config = serde_json::from_value(config)
            .map_err(|cause| Error::damaged(&source.path.join("config.json"), cause))?;
        (config.use_cache, config.is_encoder_decoder) = (true, true);
        let checkpoint = Checkpoint::open(source)?;
        let mut tensors: HashMap<String, Tensor> = HashMap::new();
        // The embedding table is often saved under three names, and one is enough.
        for name in
            checkpoint.names().into_iter().filter(|name| !name.ends_with("embed_tokens.weight"))
        {
            if let Some(tensor) = checkpoint.find(&name)? {
                tensors.insert(name, tensor.to_dtype(DType::F32)?.to_device(device)?);
            }
        }
        let variables = |tensors: HashMap<String, Tensor>| {
            VarBuilder::from_tensors(tensors, DType::F32, device)
        };
        let encoder = T5EncoderModel::load(
            variables(tensors.clone()),
            &Config { use_cache: false, ..config.clone() },
        )?;

        // candle halves the position buckets as an encoder must, in the decoder too. Twice the
        // buckets, over padded tables, give the decoder its true ones. The weights are shared.
        for (_, table) in
            tensors.iter_mut().filter(|(name, _)| name.ends_with("relative_attention_bias.weight"))
        {
            *table = table.pad_with_zeros(0, 0, config.relative_attention_num_buckets)?;
        }
        config.relative_attention_num_buckets *= 2;
        Ok(Self {
            encoder,
            decoder: T5ForConditionalGeneration::load(variables(tensors), &config)?,
            tokenizer: read_tokenizer(&source.path)?,
            start: config.decoder_start_token_id.unwrap_or(config.pad_token_id) as u32,
            end: config.eos_token_id as u32,
            device: device.clone(),
        })
    }

    /// The likeliest answer to `prompt`, a token at a time.
    pub fn answer(&mut self, prompt: &str, max_tokens: usize) -> Result<String> {
        let failure = |cause: tokenizers::Error| {
            Error::model(format!("the summary model's tokenizer failed: {cause}"))
        };
        let input = self.tokenizer.encode_fast(prompt, true).map_err(failure)?;
        let encoded =
            self.encoder.forward(&Tensor::new(input.get_ids(), &self.device)?.unsqueeze(0)?)?;
        self.decoder.clear_kv_cache();
        let (mut last, mut answer) = (self.start, Vec::new());
        while answer.len() < max_tokens {
            let logits = self.decoder.decode(&Tensor::new(&[[last]], &self.device)?, &encoded)?;
            last = logits.flatten_all()?.argmax(0)?.to_scalar()?;
            if last == self.end {
                break;
            }
            answer.push(last);
        }
        self.tokenizer.decode(&answer, true).map_err(failure)
    }
}
