//! A line as players type it, evened out into plain lower-case words and marks.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::english::{listed, tokens};

/// Applied to the raw line, in order.
const SYMBOLS: [(&str, &str); 12] = [
    (r"\d+\s*(\^|\*\*)\s*\d+|\d+e\+?\d+", "1000000000000"),
    (r"(^|\s)[-−](\d)", "${1}minus $2"),
    (r"[$£€]\s?(\d[\d,.]*\d|\d)", "$1 coins"),
    (r"\b(\d+)\s?(g|gp|sp|cp|cr|c|s)\b", "$1 coins"),
    (r"\b(\d+)\s?x\b|\bx\s?(\d+)\b", "$1$2"),
    (r"(\pL)-(\w)", "$1 $2"),
    (r"\b4 (sale|me|it|the|an?|that)\b", "for $1"),
    (r"^\W*(y|ya|yah)\b(\W*$|,)", "yes ,"),
    (r"\(\d+\)", ""),
    (r"(^|\s)'(\w)", "$1$2"),
    (r"\*[^*]*\*|[()\[\]]", " , "),
    (r"in'(\s|$|[,.?!])", "ing$1"),
];
const SLANG: &str = "u ya ye thee thou yah=you|ur yer thy thine=your|r art=are|pls plz plox prithee=please|gimme=give me|\
    lemme=let me|ill=i will|id=i would|wat wot wut=what|whatcha watcha whaddya whadya=what do you|howmuch=how much|\
    gotta=have to|gotcha=ok|okay k kk okey dokey oki alright allright=ok|yeah yep yup yea aye ya yeh yass yessir=yes|nah nope nay naw=no|\
    thx ty thanx cheers thankee=thanks|nvm nevermind=never mind|hast hath=have|dost doth=do|wilt shalt shall=will|\
    wouldst=would|canst=can|em=them|tis=it is|heres=here is|hows=how is|lets=let us|theres=there is|youre=you are|\
    wouldnt=would not|couldnt=could not|aint=am not|arent=are not|coupla=couple of|n=and|o=of|wtb=i want to buy|\
    wts=i want to sell|d'you d'ya=do you|y'all=you|ta=to|fer=for|abt bout=about|sumthin somethin=something|tho=though|\
    rn=now|pricy=pricey|ripoff=rip off|cuz cos coz=because";
/// Set phrases that would mislead the rules, mostly by a "not" that denies nothing.
const PHRASES: [(&str, &str); 16] = [
    (r"\b(i )?do not suppose (that )?you( would| will)?\b", "do you"),
    (r"\byou (would|do) not (happen to )?(have|sell|stock|carry)\b", "do you $3"),
    (r"\b(do|would|can|could|will|have|are) not you\b", "$1 you"),
    (r"\b(can|could) you not\b", "$1 you"),
    (r"\b(i was wondering|i wonder|wondering) (if|whether) you( would| might)?\b", "do you"),
    (r"\b(i was wondering|i wonder|wondering) (if|whether) i (could|can|might)\b", "can i"),
    (
        r"\b(would not (mind|say no to)|could (really )?(use|do with)|(am|are) in (need|want) of|have need of)\b",
        "need",
    ),
    (
        r"\b(why not|no problem|not a problem|can not (say no|refuse|resist|argue)( to| with)?( that)?)\b",
        "ok",
    ),
    (
        r"\b(happen to|by any chance|by chance|if you (please|would be so kind|would|will|have (one|any|it|them|some))|if you do not mind|not bad|go ahead and)\b",
        "",
    ),
    (r"\b(thank you|many thanks)( kindly| very much| so much)?\b", "thanks"),
    (r"\b(all right|alrighty|right you are|righto)\b", "ok"),
    (r"\bhow is about\b", "how about"),
    (r"\b(here|there|deal|price) 's\b", "$1 is"),
    (r"\b(want to|like to|will|can i) by\b", "$1 buy"),
    (r"(^|[,.!] )its\b", "${1}it is"),
    (r"\b(on second thoughts?|scratch that|i mean|i meant|hold on|hang on)\b", ", wait ,"),
];
/// Words that the rules turn on, and so worth mending when mistyped.
const KEY_WORDS: &str = "much price cost want need sell selling purchase take have give what would please deal thanks \
    discount expensive cheaper wares stock three looking";

fn compiled<const N: usize>(rules: [(&str, &'static str); N]) -> [(Regex, &'static str); N] {
    rules.map(|(pattern, with)| (Regex::new(pattern).expect("the tests use every rule"), with))
}

fn rewritten(text: String, rules: &[(Regex, &str)]) -> String {
    rules.iter().fold(text, |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
}

fn unslanged(word: &str) -> &str {
    let mut entries = SLANG.split('|').filter_map(|entry| entry.split_once('='));
    entries.find(|(forms, _)| listed(forms, word)).map_or(word, |(_, plain)| plain)
}

/// `is_meant` tells a real word, or one of the shop's, from a slip.
pub fn plain_words(line: &str, is_meant: impl Fn(&str) -> bool) -> Vec<String> {
    static RAW: LazyLock<[(Regex, &str); 12]> = LazyLock::new(|| compiled(SYMBOLS));
    static SPELT: LazyLock<[(Regex, &str); 16]> = LazyLock::new(|| compiled(PHRASES));
    let words = tokens(&rewritten(line.to_lowercase().replace('’', "'"), &*RAW));
    let mend = |(at, word): (usize, &String)| -> String {
        let word = word.to_lowercase();
        // "I feel ill", "my id".
        let is_literal = listed("ill id art", &word)
            && (at > 0 && listed("am is are feel fell the my your an of", &words[at - 1]));
        let plain = if is_literal { &word } else { unslanged(&word) };
        let slip_for = |key: &&str| strsim::damerau_levenshtein(key, plain) == 1;
        let is_slip = plain == word && word.len() > 2 && !is_meant(plain);
        KEY_WORDS.split(' ').find(slip_for).filter(|_| is_slip).unwrap_or(plain).to_owned()
    };
    let text = words.iter().enumerate().map(mend).collect::<Vec<String>>().join(" ");
    rewritten(text, &*SPELT).split_whitespace().map(str::to_owned).collect()
}
