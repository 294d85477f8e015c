//! English word classes and inflection. A list is one string of words split by spaces.

use rust_stemmers::{Algorithm, Stemmer};

pub const MODALS: &str = "will would shall should can could may might must ought";
pub const AUXILIARIES: &str = "am is are was were has have had do does did";
pub const DETERMINERS: &str =
    "a an the my your our his her their its this that these those some any every each";
pub const FIRST_PERSON: &str = "i me my mine myself we us our ours ourselves";
pub const SECOND_PERSON: &str = "you your yours yourself";
pub const THIRD_PERSON: &str = "he him his she her hers it its they them their theirs";
pub const NEGATIONS: &str = "not no never nobody nothing none neither nor";
pub const PREPOSITIONS: &str = "of in on at to from for with without by about into onto over under near behind \
    across through past before after since until against among between beside toward towards around off up down out as like";
pub const CONJUNCTIONS: &str =
    "and but or so because if when while although though unless once that than then";
pub const QUESTION_WORDS: &str = "who whom whose what which where when why how";
/// Adverbs that stand between a subject and its verb.
pub const MID_ADVERBS: &str = "ever never always often just also still only even really already sometimes seldom once no longer \
    usually rarely actually truly simply finally recently mostly absolutely certainly definitely hardly barely badly \
    desperately urgently nearly almost quite rather very too now both all first then currently honestly deeply";
const IRREGULAR_PASTS: &str = "was were had did ate became began bent bit blew bore bought broke brought built burnt came \
    caught chose cost cut dealt drank dreamt drew drove dug fed fell felt fled flew forbade forgave forgot fought found \
    froze gave got grew heard held hid hit hung hurt kept knelt knew laid learnt led left lent let lit lost made meant met \
    paid put quit ran rang read rode rose said sang sank sat saw sent set shook shot shut slept slew sold sought spent \
    spoke split spread stole stood struck stuck swam swore taught thought threw told took tore understood went wept woke \
    won wore wove wrote";
const PRESENTS_IN_ED: &str =
    "need feed breed bleed speed heed proceed succeed exceed shed wed seed weed red bed hundred";
/// Common verbs, to know one where position alone does not tell.
pub const VERBS: &str = "ask believe bring build buy call carry come cook dislike drink eat enjoy farm fear feel fight find \
    fish fix follow forget get give go guard hate have hear help hide hope hunt ignore keep kill know leave lend let like \
    listen live look love make meet mend need owe own pay plan play prefer pretend promise read remember repair repeat ride \
    run sail say see seek sell send serve show sing sit sleep speak stay steal stop study take talk teach tell think trade \
    travel trust try use visit wait walk want watch wear wish work write";
/// Words that models put as near to each other as synonyms, though each excludes the others.
const FELLOWS: [&str; 9] = [
    "father mother brother sister son daughter uncle aunt cousin niece nephew grandfather grandmother godmother godfather husband wife grandson granddaughter",
    "dog cat horse cow goat sheep pig mule donkey parrot ferret camel",
    "king queen duke emperor prince princess mayor bishop",
    "monday tuesday wednesday thursday friday saturday sunday",
    "spring summer autumn winter",
    "north south east west",
    "morning evening noon midnight",
    "gold silver copper iron bronze",
    "red green blue black white grey brown yellow",
];

/// With a negation, these own up to ignorance.
pub const KNOWING: &str = "know knows known knew knowledge idea clue notion say tell told heard hear sure knowing recall remember inkling foggiest faintest";

const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

pub fn listed_in(lists: &[&str], word: &str) -> bool {
    lists.iter().any(|list| listed(list, word))
}

pub fn is_fellow(word: &str) -> bool {
    listed_in(&FELLOWS, word)
}

/// Whether `others` lack `word` but hold one that excludes it, as "uncle" does "nephew".
pub fn has_rival(word: &str, others: &[String]) -> bool {
    let is_among = |list: &str| others.iter().any(|other| listed(list, other));
    !is_among(word) && FELLOWS.iter().any(|group| listed(group, word) && is_among(group))
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn is_past(word: &str) -> bool {
    listed(IRREGULAR_PASTS, word)
        || (word.len() > 3 && word.ends_with("ed") && !listed(PRESENTS_IN_ED, word))
}

/// Whether `word` carries grammar and no subject matter.
pub fn is_grammar(word: &str) -> bool {
    let classes = [
        MODALS,
        AUXILIARIES,
        DETERMINERS,
        SECOND_PERSON,
        THIRD_PERSON,
        NEGATIONS,
        PREPOSITIONS,
        CONJUNCTIONS,
        QUESTION_WORDS,
    ];
    // "Mine" is as often a hole in the ground.
    (listed(FIRST_PERSON, word) && word != "mine")
        || listed_in(&classes, word)
        || listed_in(&[MID_ADVERBS, "be been being there here 's"], word)
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into_owned()
}

/// The singular of a lower-case noun. A wrong guess is at least the same for both forms.
pub fn singular(noun: &str) -> String {
    const IRREGULAR: [(&str, &str); 12] = [
        ("children", "child"),
        ("knives", "knife"),
        ("staves", "staff"),
        ("oaves", "oaf"),
        ("olves", "olf"),
        ("elves", "elf"),
        ("scarves", "scarf"),
        ("leaves", "leaf"),
        ("sheaves", "sheaf"),
        ("teeth", "tooth"),
        ("geese", "goose"),
        ("feet", "foot"),
    ];
    let swap =
        |(plural, single): &(&str, &str)| Some(format!("{}{single}", noun.strip_suffix(plural)?));
    let ends = |endings: &[&str]| endings.iter().any(|end| noun.ends_with(end));
    match IRREGULAR.iter().find_map(swap) {
        Some(single) => single,
        None if noun.len() < 4 || ends(&["ss", "us", "is"]) || !ends(&["s"]) => noun.into(),
        None if noun.len() > 4 && ends(&["ies"]) && !ends(&["ookies", "ownies"]) => {
            format!("{}y", &noun[..noun.len() - 3])
        }
        None if ends(&["ches", "shes", "sses", "oxes", "atoes", "ngoes"]) => {
            noun[..noun.len() - 2].into()
        }
        None => noun[..noun.len() - 1].into(),
    }
}

/// The plural of a name such as "knife" or "loaf of bread".
pub fn plural(name: &str) -> String {
    let (head, rest) = name.split_at(name.find(" of ").unwrap_or(name.len()));
    let ends = |endings: &[&str]| endings.iter().any(|end| head.ends_with(end));
    let head = match head {
        _ if singular(head) != head || ends(&["fish", "sheep", "bread", "ammo"]) => head.into(),
        _ if ends(&["knife"]) => format!("{}ves", &head[..head.len() - 2]),
        _ if ends(&["oaf", "eaf", "olf", "elf", "scarf"]) => {
            format!("{}ves", &head[..head.len() - 1])
        }
        _ if ends(&["s", "x", "ch", "sh", "ato"]) => format!("{head}es"),
        _ if ends(&["y"]) && !ends(&["ay", "ey", "oy"]) => {
            format!("{}ies", &head[..head.len() - 1])
        }
        _ => format!("{head}s"),
    };
    head + rest
}

/// "A", "A and B", "A, B and C".
pub fn series(parts: &[String], link: &str) -> String {
    match parts {
        [most @ .., last] if !most.is_empty() => format!("{} {link} {last}", most.join(", ")),
        _ => parts.concat(),
    }
}

pub fn number(word: &str) -> Option<u64> {
    let place = |list: &str| {
        list.split(' ').position(|entry| entry.eq_ignore_ascii_case(word)).map(|at| at as u64)
    };
    word.replace(',', "").parse().ok().or(place(NUMBERS)).or(place(TENS).map(|at| 20 + 10 * at))
}

/// A small number as a word.
pub fn spelt(count: usize) -> String {
    NUMBERS.split(' ').take(13).nth(count).map_or_else(|| count.to_string(), str::to_owned)
}

/// The past of a verb's plain form.
pub fn past(verb: &str) -> String {
    const IRREGULAR: &str = "have had,do did,eat ate,break broke,bring brought,build built,buy bought,catch caught,come came,drink drank,drive drove,fall fell,\
        fight fought,find found,get got,give gave,go went,grow grew,hear heard,hide hid,keep kept,know knew,leave left,lend lent,lose lost,make made,meet met,\
        pay paid,ride rode,run ran,say said,see saw,sell sold,send sent,sleep slept,spend spent,steal stole,take took,teach taught,tell told,wear wore,win won,write wrote";
    let mut pairs = IRREGULAR.split(',').filter_map(|pair| pair.split_once(' '));
    match pairs.find(|(plain, _)| *plain == verb) {
        Some((_, past)) => past.into(),
        None if listed("cost cut hit hurt put read set shut", verb) => verb.into(),
        None if listed("marry carry bury study try", verb) => {
            format!("{}ied", &verb[..verb.len() - 1])
        }
        None if listed(
            "ask call kill learn live move name need owe own promise want work visit borrow charge arrive start serve use",
            verb,
        ) =>
        {
            format!("{}ed", verb.trim_end_matches('e'))
        }
        None => format!("did {verb}"),
    }
}

/// The form of a verb that goes with "she".
pub fn third_person(verb: &str) -> String {
    match verb.to_lowercase().as_str() {
        "am" | "are" | "is" => "is".into(),
        "were" => "was".into(),
        "been" => "has been".into(),
        "have" | "has" => "has".into(),
        lower if is_past(lower) || listed(MODALS, lower) => lower.into(),
        lower if ["s", "sh", "ch", "x", "z", "o"].iter().any(|end| lower.ends_with(end)) => {
            format!("{lower}es")
        }
        lower => match lower.strip_suffix('y').filter(|root| !root.ends_with(['a', 'e', 'o', 'u']))
        {
            Some(root) => format!("{root}ies"),
            None => format!("{lower}s"),
        },
    }
}

/// Words and punctuation marks, with contractions spelt out and a possessive `'s` apart.
pub fn tokens(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().map(|c| if c == '’' { '\'' } else { c }).collect();
    let (mut found, mut word) = (Vec::new(), String::new());
    for (at, &c) in characters.iter().enumerate() {
        let next = characters.get(at + 1).copied().unwrap_or(' ');
        let joins = match c {
            '\'' | '-' | '_' => !word.is_empty() && next.is_alphanumeric(),
            ',' | ':' | '.' if word.ends_with(|c: char| c.is_ascii_digit()) => {
                next.is_ascii_digit()
            }
            '.' => next == ' ' && at + 1 < characters.len() && super::ends_in_abbreviation(&word),
            _ => c.is_alphanumeric(),
        };
        if joins {
            word.push(c);
            continue;
        }
        spell_out(&std::mem::take(&mut word), &mut found);
        found.extend((!c.is_whitespace()).then(|| c.to_string()));
    }
    spell_out(&word, &mut found);
    for at in 1..found.len() {
        let participle =
            found.get(at + 1).is_some_and(|next| listed("been got gone had lost never", next));
        match found[at].as_str() {
            "is" if found.get(at + 1).is_some_and(|next| listed("been got", next)) => {
                found[at] = "has".into()
            }
            "'s" if at > 1 && found[at - 1] == "name" && listed("his her its", &found[at - 2]) => {
                found[at] = "is".into()
            }
            "'d" => found[at] = if participle { "had" } else { "would" }.into(),
            "'s" if found
                .get(at + 1)
                .is_some_and(|next| listed("a an the been got not called named in from", next)) =>
            {
                found[at] = if participle { "has" } else { "is" }.into();
            }
            _ => {}
        }
    }
    found
}

/// The words of [`tokens`], without the marks.
pub fn words(text: &str) -> Vec<String> {
    tokens(text).into_iter().filter(|token| is_word(token)).collect()
}

pub fn is_word(token: &str) -> bool {
    token.contains(char::is_alphanumeric)
}

fn spell_out(word: &str, found: &mut Vec<String>) {
    let lower = word.to_ascii_lowercase();
    let whole = match lower.as_str() {
        "" => return,
        "i" => "I",
        "im" => "I am",
        "ive" => "I have",
        "can't" | "cant" | "cannot" => "can not",
        "won't" | "wont" => "will not",
        "shan't" => "shall not",
        "ain't" => "am not",
        "let's" => "let us",
        "gonna" => "going to",
        "wanna" => "want to",
        "dont" | "didnt" | "doesnt" | "isnt" | "havent" | "wasnt" => {
            &format!("{} not", &lower[..lower.len() - 2])
        }
        "whats" | "thats" | "wheres" | "hes" | "shes" => {
            &format!("{} is", &lower[..lower.len() - 1])
        }
        _ => "",
    };
    if !whole.is_empty() {
        return found.extend(whole.split(' ').map(str::to_owned));
    }
    let endings = [
        ("n't", "not"),
        ("'m", "am"),
        ("'re", "are"),
        ("'ve", "have"),
        ("'ll", "will"),
        ("'d", "'d"),
        ("'s", "'s"),
    ];
    let Some((ending, meaning)) = endings.into_iter().find(|(ending, _)| lower.ends_with(ending))
    else {
        return found.push(word.into());
    };
    let root = &word[..word.len() - ending.len()];
    let is_verb = ending == "'s" && listed_in(&[QUESTION_WORDS, "he she it that there here"], root);
    found.extend(
        [if root == "i" { "I" } else { root }, if is_verb { "is" } else { meaning }]
            .map(str::to_owned),
    );
}

/// Text from [`tokens`].
pub fn joined(tokens: &[String]) -> String {
    let (mut text, mut in_quotes) = (String::new(), false);
    let mut attached = true;
    for token in tokens {
        let closes = listed("'s ' , . ; : ! ? ) ] % ”", token) || (token == "\"" && in_quotes);
        if !attached && !closes {
            text.push(' ');
        }
        text.push_str(token);
        in_quotes ^= token == "\"";
        attached = listed("( [ “ $ £", token) || (token == "\"" && in_quotes);
    }
    text.replace(" can not ", " cannot ")
}

/// Whether `text` has two thirds of the words of `fact`, grammar aside.
pub fn has_most_of(text: &str, fact: &str) -> bool {
    let (shared, all) = shared_terms(text, fact);
    all > 0 && 3 * shared >= 2 * all
}

/// How many of the terms of `fact` are in `text`, and how many it has.
pub fn shared_terms(text: &str, fact: &str) -> (usize, usize) {
    let stems = |text: &str| {
        Vec::from_iter(words(text).iter().filter(|word| !is_grammar(word)).map(|word| stem(word)))
    };
    let (held, wanted) = (stems(text), stems(fact));
    (wanted.iter().filter(|term| held.contains(term)).count(), wanted.len())
}

/// Whether a sentence of `text` owns up to not knowing.
pub fn admits_ignorance(text: &str) -> bool {
    super::sentences(text).into_iter().map(words).any(|said| {
        let has = |list: &str| said.iter().any(|word| listed(list, word));
        (has(NEGATIONS) && has(KNOWING)) || has("dunno")
    })
}
