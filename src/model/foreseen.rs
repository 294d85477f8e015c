//! The logits of the last rehearsed reply, from which the real one draws with no pass over the weights.

#[derive(Default)]
pub struct Foreseen {
    /// The last row follows all of these, the row before it all but one, and so on.
    tokens: Vec<u32>,
    rows: Vec<Vec<f32>>,
}

impl Foreseen {
    pub fn keep(&mut self, tokens: &[u32], logits: &[f32]) {
        if tokens.split_last().is_none_or(|(_, earlier)| earlier != self.tokens) {
            self.rows.clear();
        }
        self.tokens = tokens.into();
        self.rows.push(logits.into());
    }

    pub fn after(&self, tokens: &[u32]) -> Option<Vec<f32>> {
        let later = self.tokens.strip_prefix(tokens)?.len();
        self.rows.iter().rev().nth(later).cloned()
    }
}
