//! BART as a summary model, on candle's operations.

use candle_core::{D, DType, Device, Module, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear};
use serde::Deserialize;
use tokenizers::Tokenizer;

use super::{fetch::Source, text::read_tokenizer, weights::Checkpoint};
use crate::error::{Error, Result};

/// BART's table of positions begins with two unused rows.
const FIRST_POSITION: usize = 2;

#[derive(Deserialize)]
struct Config {
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
    max_position_embeddings: usize,
    decoder_start_token_id: u32,
    bos_token_id: u32,
    eos_token_id: u32,
    #[serde(default)]
    scale_embedding: bool,
}

/// Keys and values, each `(heads, positions, head size)`.
type Context = (Tensor, Tensor);

struct Attention {
    heads: usize,
    /// Query, key, value and output.
    projections: [Linear; 4],
    norm: LayerNorm,
}

impl Attention {
    fn split(&self, projection: usize, rows: &Tensor) -> Result<Tensor> {
        let projected = self.projections[projection].forward(rows)?;
        Ok(projected.reshape((rows.dim(0)?, self.heads, ()))?.transpose(0, 1)?.contiguous()?)
    }

    fn context(&self, rows: &Tensor) -> Result<Context> {
        Ok((self.split(1, rows)?, self.split(2, rows)?))
    }

    fn forward(&self, rows: &Tensor, (keys, values): &Context) -> Result<Tensor> {
        let scores =
            (self.split(0, rows)?.matmul(&keys.t()?)? / (keys.dim(D::Minus1)? as f64).sqrt())?;
        let mixed = candle_nn::ops::softmax_last_dim(&scores)?
            .matmul(values)?
            .transpose(0, 1)?
            .reshape(rows.shape())?;
        Ok(self.norm.forward(&(rows + self.projections[3].forward(&mixed)?)?)?)
    }
}

struct Layer {
    own: Attention,
    /// The decoder's attention to the encoder.
    across: Option<Attention>,
    up: Linear,
    down: Linear,
    norm: LayerNorm,
}

impl Layer {
    fn think(&self, rows: &Tensor) -> Result<Tensor> {
        Ok(self.norm.forward(&(rows + self.down.forward(&self.up.forward(rows)?.gelu_erf()?)?)?)?)
    }
}

struct Stack {
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

pub struct Bart {
    config: Config,
    words: Embedding,
    head: Linear,
    encoder: Stack,
    decoder: Stack,
    tokenizer: Tokenizer,
}

impl Bart {
    pub(super) fn load(
        source: &Source,
        config: serde_json::Value,
        device: &Device,
    ) -> Result<Self> {
        let config: Config = serde_json::from_value(config)
            .map_err(|cause| Error::damaged(&source.path.join("config.json"), cause))?;
        let checkpoint = Checkpoint::open(source)?;
        let find = |name: &str| -> Result<Option<Tensor>> {
            let found = checkpoint.find(&format!("model.{name}"))?.or(checkpoint.find(name)?);
            Ok(found.map(|tensor| tensor.to_dtype(DType::F32)?.to_device(device)).transpose()?)
        };
        let tensor = |name: &str| {
            find(name)?
                .ok_or_else(|| Error::damaged(&source.path, format!("it has no tensor {name}")))
        };
        let pair = |module: &str| -> Result<(Tensor, Tensor)> {
            Ok((tensor(&format!("{module}.weight"))?, tensor(&format!("{module}.bias"))?))
        };
        let linear =
            |module: String| pair(&module).map(|(weight, bias)| Linear::new(weight, Some(bias)));
        let norm =
            |module: String| pair(&module).map(|(gain, bias)| LayerNorm::new(gain, bias, 1e-5));
        let stack = |side: &str, layers: usize, heads: usize| -> Result<Stack> {
            let attention = |module: String| -> Result<Attention> {
                let [query, key, value, out] =
                    ["q", "k", "v", "out"].map(|part| linear(format!("{module}.{part}_proj")));
                Ok(Attention {
                    heads,
                    projections: [query?, key?, value?, out?],
                    norm: norm(format!("{module}_layer_norm"))?,
                })
            };
            let layer = |index: usize| {
                let name = |module: &str| format!("{side}.layers.{index}.{module}");
                Ok(Layer {
                    own: attention(name("self_attn"))?,
                    across: (side == "decoder")
                        .then(|| attention(name("encoder_attn")))
                        .transpose()?,
                    up: linear(name("fc1"))?,
                    down: linear(name("fc2"))?,
                    norm: norm(name("final_layer_norm"))?,
                })
            };
            Ok(Stack {
                positions: tensor(&format!("{side}.embed_positions.weight"))?,
                norm: norm(format!("{side}.layernorm_embedding"))?,
                layers: (0..layers).map(layer).collect::<Result<_>>()?,
            })
        };
        let words =
            find("shared.weight")?.map_or_else(|| tensor("decoder.embed_tokens.weight"), Ok)?;
        Ok(Self {
            head: Linear::new(
                words.clone(),
                find("final_logits_bias")?.map(|bias| bias.flatten_all()).transpose()?,
            ),
            words: Embedding::new(words.clone(), words.dim(1)?),
            encoder: stack("encoder", config.encoder_layers, config.encoder_attention_heads)?,
            decoder: stack("decoder", config.decoder_layers, config.decoder_attention_heads)?,
            tokenizer: read_tokenizer(&source.path)?,
            config,
        })
    }

    fn embed(&self, stack: &Stack, tokens: &[u32], first: usize) -> Result<Tensor> {
        let scale = if self.config.scale_embedding {
            (self.words.hidden_size() as f64).sqrt()
        } else {
            1.0
        };
        let words = (self.words.forward(&Tensor::new(tokens, stack.positions.device())?)? * scale)?;
        Ok(stack.norm.forward(
            &(words + stack.positions.narrow(0, FIRST_POSITION + first, tokens.len())?)?,
        )?)
    }

    /// The likeliest output for `input`, a token at a time.
    pub(super) fn generate(&self, input: &[u32], max_tokens: usize) -> Result<Vec<u32>> {
        let mut encoded = self.embed(&self.encoder, input, 0)?;
        for layer in &self.encoder.layers {
            encoded = layer.think(&layer.own.forward(&encoded, &layer.own.context(&encoded)?)?)?;
        }
        let layers = &self.decoder.layers;
        let across: Vec<Context> = layers
            .iter()
            .flat_map(|layer| &layer.across)
            .map(|across| across.context(&encoded))
            .collect::<Result<_>>()?;
        let mut own: Vec<Option<Context>> = vec![None; layers.len()];
        let mut tokens = vec![self.config.decoder_start_token_id, self.config.bos_token_id];
        for at in 0..(max_tokens + 1).min(self.config.max_position_embeddings) {
            let mut row = self.embed(&self.decoder, &tokens[at..=at], at)?;
            for ((layer, cache), across) in layers.iter().zip(&mut own).zip(&across) {
                let (mut keys, mut values) = layer.own.context(&row)?;
                if let Some((old_keys, old_values)) = cache.take() {
                    (keys, values) = (
                        Tensor::cat(&[old_keys, keys], 1)?,
                        Tensor::cat(&[old_values, values], 1)?,
                    );
                }
                row = layer.own.forward(&row, cache.insert((keys, values)))?;
                row = layer.think(
                    &layer
                        .across
                        .as_ref()
                        .map_or(Ok(row.clone()), |attention| attention.forward(&row, across))?,
                )?;
            }
            if at + 1 == tokens.len() {
                match self.head.forward(&row)?.flatten_all()?.argmax(0)?.to_scalar()? {
                    end if end == self.config.eos_token_id => break,
                    token => tokens.push(token),
                }
            }
        }
        Ok(tokens.split_off(2))
    }

    pub fn answer(&self, text: &str, max_tokens: usize) -> Result<String> {
        let failure = |cause: tokenizers::Error| {
            Error::model(format!("the summary model's tokenizer failed: {cause}"))
        };
        let input = self.tokenizer.encode_fast(text, true).map_err(failure)?;
        let input = &input.get_ids()[..input.len().min(self.config.max_position_embeddings)];
        self.tokenizer.decode(&self.generate(input, max_tokens)?, true).map_err(failure)
    }
}
