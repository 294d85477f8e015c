//! What a clause is doing, told from its shape. `W` is a ware, `N` a number and `S` a sum.

use std::sync::LazyLock;

use regex::Regex;

/// In rising order of weight: where a line has several, the last kind here decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cue {
    /// Of the past, or of what might have been, and so no business now.
    Bygone,
    /// Means nothing alone, and spoils no "yes" or "no" beside it.
    Courtesy,
    /// Turns something down, as "I don't want an axe" does.
    Denial,
    /// "No", which could answer anything.
    Dissent,
    /// "Yes", likewise.
    Assent,
    /// Only a thing or a number: "Two maces."
    Bare,
    Complaint,
    Decline,
    Browse,
    /// Asks for something that may not be goods at all.
    Want,
    Buy,
    /// "I'll take…", which accepts if it names what was offered.
    Take,
    Accept,
    Price,
    Sell,
    /// A number that could be a price or a quantity.
    Counter,
    Bid,
}

const I: &str = "(?:^|(?:^| )(?:i|we) |(?:^| )and )(?:(?:will|would|am|are|do|was|were|think i will|guess i will|might|only|be|going to|have to|had better|better|have come|came|am here|here|hoping|hope|looking|like|love|want|wish|need|mean|ready|trying|in|to|come|can|could|must|should|and) )*";
const MAY_I: &str = "(?:can|could|may|might) (?:i|we) ";
const WILL_YOU: &str =
    "(?:^|(?:can|could|will|would) you |(?:need|want|like) you to |^and |^ok |^yes )";
const THING: &str = "(?:(?:a|an|the|that|this|those|these|your|some|any|another|N|more|of|other|all|both|pair|pairs|few|cheaper|cheapest|first|second|last|same) )*";
const IT: &str = "(?:it|them|that|this|those|these|one|ones|W)";

/// The first that matches a clause is its cue. What follows the match is its object.
const RULES: &[(Cue, &str)] = &[
    (
        Cue::Bygone,
        r"\bdid (?:i|we|he|she|they|your|my|the)\b|^(?:what|where|when|who|why|how) did\b|\b(?:have|has) .*\bever\b|^if (?:i|we|you) (?:had|were)\b|\bmy trade\b|^what do you (?:like|eat|drink)\b",
    ),
    (
        Cue::Courtesy,
        r"^(?:(?:thanks|wait|and|anyway|though|sorry|good (?:morning|day|evening|man|woman|smith)|morning|evening|greetings|howdy|i (?:guess|suppose|think)|you (?:win|drive a hard bargain)|if (?:i must|you insist)|(?:i|we) will manage|in that case|after all) ?)+$",
    ),
    (
        Cue::Bid,
        r"(?:take|accept|do|go|settle for|say|consider|give(?: you)?|pay(?: you)?|offer(?: you| is)?|have|got|afford|spare|make it|make that|about|call it|down to|to|at|for|worth|only|than|is|costs?|was|be) (?:only )?S|^(?:and |ok |fine |no )?S|S (?:for|each|apiece|is|and|or)\b|^(?:would|will|does|is) S",
    ),
    (
        Cue::Bid,
        r"(?:(?:would|will|can|could) you (?:take|accept|do|go|settle for|consider)|(?:^|i will |i would |i can |i could |i )(?:only )?(?:give you|pay you|pay|offer you|offer|go to|go as high as)|down to|meet (?:me )?at|call it|{IT} for|offer is) N(?: each| apiece| for .*| and .*| instead| or .*)?$|^N for (?:the |a |that |both)?(?:{IT}|lot|pair)?$|^N and (?:we|you|it|not)\b|let (?:it|them|the W) go for N|(?:want|need|ask) [NS] for {IT}$|(?:knock|shave|take) [NS] off",
    ),
    (
        Cue::Counter,
        r"^(?:(?:ok|no|and|wait|fine|yes|can you|could you|can we|better|let us) )*(?:make (?:it|that)|how about|what about|say|do|change (?:it|that) to) N(?: instead| each)?$",
    ),
    (
        Cue::Complaint,
        r"\b(?:too|bit|little|that is|it is|kinda|pretty|awfully|way) (?:steep|much$|much for|pricey|dear|high|rich|costly)|\b(?:too|bit|that is|it is|kinda) expensive|^(?:steep|expensive|pricey)$|\b(?:discount|robbery|rip off|overpriced|outrageous|extortion|haggle|negotiate|negotiable|wiggle room)\b|\b(?:any|it|go|for|them|bit|little|that|W) (?:cheaper|lower|less)\b|^(?:cheaper|lower|less)(?:$| if| for)|(?:lower|drop|cut|reduce|better|best|lowest|half|fairer|budge on|down on) (?:the |your |that )?price|(?:^|you )come down|\b(?:knock|shave|take) .*\boff$|\b(?:knock|shave) .*\boff\b|% off|do (?:any )?better|better (?:deal|offer)|best you can do|(?:cut|give) me a (?:deal|bargain)|meet me half|split the difference",
    ),
    (
        Cue::Decline,
        r"^(?:no |ok |wait |and )*(?:neither\b|(?:i|we) have no (?:deal|bargain)|no (?:thanks|deal|way|sale|need)|never mind|forget (?:it|that|about it|the W|i asked)|(?:i )?(?:think i )?(?:will |would |have to )*pass(?: on .*| this time| for)?$|(?:hard )?pass$|not (?:today|now|interested|for me|this time|right|at that|for that|worth|a chance|really$|after all)|(?:i )?(?:have )?changed my mind|(?:you can )?keep (?:it|them|your|the W)|cancel|(?:i )?(?:think i )?(?:will )?(?:leave|skip) (?:it|them|that|the W)|i am (?:good|ok|fine)$|(?:maybe )?(?:another|some other|next) (?:time|day)|do not bother|(?:i )?(?:will have|want) none|maybe (?:later|not)|put (?:it|them|that) back|i (?:must |will |have to )?(?:decline|refuse|withdraw)|(?:i )?(?:have )?(?:think|thought) better of|(?:the )?deal is off|i (?:think|would|will) not$|i will (?:keep|hold on|hang on|do without|go without)|(?:i will |we will )?(?:go|look|shop|try|take my \w+) (?:elsewhere|somewhere else)|absolutely not|of course not)|can not afford|(?:must|have to|will) (?:decline|say no)|change of heart|deal is off|^\w+ no$",
    ),
    (
        Cue::Denial,
        r"\b(?:not|never|no longer|no need|no use|no interest)\b|^no (?:more )?W|^forget\b",
    ),
    (
        Cue::Sell,
        r"{I}(?:sell|selling|pawn|offload|unload|trade in|part with|get rid of|return)(?: you)?(?: back)?(?: |$)(?:(?:me|us|.* to (?:me|us))\b(?<me>))?|{MAY_I}(?:sell|pawn|return|trade in)(?: you)?(?: back)?\b|(?:would|will|do|can|could|are) you (?:be )?(?:like to |want to |willing to |care to |interested in )?(?:buy|buying|purchase)(?: back)?\b|^(?:want|care) to purchase|^you (?:buy|buying)\b|^(?:want|care) to buy (?:my|this|these)\b|^buy (?:back|my)\b|(?:what|how much) (?:would|will|can|could|do) you (?:give|pay|offer)(?: me)? for|(?:what|how much) (?:can|could|would|will|do) i get for|how much (?:is|are|for) my\b|what (?:is|are) (?<object4>my .+) worth|interested in (?:buying )?my\b|^(?:i )?(?:have|got|have got) (?<object>.+) (?:to sell|to trade|i (?:would like|want) to sell)|^i (?:have|got|have got) (?<object2>.+) for sale|(?:take|buy) (?<object3>.+) (?:off my hands|off me|from me|back)$",
    ),
    (
        Cue::Browse,
        r"^(?:and |ok |tell me )?(?:what|which)(?: else| all| (?:kinds?|sorts?|types?) of \w+| \w+)? (?:(?:do|have|are|can|might|would) )?you (?:have got|have|got|sell|selling|offer|offering|stock|carry|serve|serving|pour|pouring|peddling|peddle|deal in|trade|recommend|sell me|offer me)(?: (?:here|there|for me|for us|to \w+|tonight|this \w+|in (?:stock|store|here|the way of .*|the \w+|your \w+)|on \w+(?: \w+)?|for (?:sale|a .*)|available|left|around here|back there))*$|^(?:and )?(?:what|anything|(?:is there|got|do you have|have you got|have you) (?:anything|something))\b.*\b(?:for sale|in stock|on offer|on sale|to sell|to buy|on the menu|on tap|on (?:the|your) shelves|available|worth buying|to (?:eat|drink))|\b(?:show|see|look at|browse|list|view|peruse|check out|what are|what is|through|hear)\b.*\b(?:wares|goods|stock|inventory|merchandise|menu|selection|prices|price list|catalog|catalogue|offerings|what you (?:have got|have|got|sell|are selling)|what is (?:for sale|in stock|on offer))\b|what (?:\w+ )?(?:can|could) i (?:buy|get|purchase|order)(?: here| from you| for S| with S)?$|^(?:the |your |any )?(?:shop|wares|trade|browse|menu|inventory|prices|price list|goods)$|^let us (?:trade|do business)|^(?:[^W]* )?(?:i|we) (?:(?:would|like|want|wish|to|am|here|have|come|came|need|looking|will) )*(?:buy|trade|shop|browse|do some (?:shopping|trading))(?: with you)?$|^(?:buy|shopping)$|^what (?:wares|goods)\b|^(?:do you |are you |you )?(?:sell|selling) anything|\banything (?:else|cheaper|good|interesting)$",
    ),
    (
        Cue::Price,
        r"how much (?:(?:gold|money|coin|silver|coins|\w+s) )?(?:for|is|are|was|were|per|to (?:buy|rent|get|purchase|hire))\b|how much(?: (?:again|each|apiece|in all|altogether|total|in total|do i owe(?: you)?))?$|how much (?<object>(?:a|an|the|that|this|those|your|N|W)\b.*)|how much .*\b(?:want|charge|charging|ask|asking|need|pay|take) for|(?:how much|what) (?:(?:does|do|would|will|might|is|are|did) )?(?<object2>.*?) ?(?:costs?|go for|goes for|going for|sell for|selling for|runs?(?: (?:me|to|a \w+|these days))*$|set me back|come to|comes to|worth$|priced at)|how much (?:would|will) (?<object3>.+) be$|what .*\b(?:charge|charging|asking|want|take|pay|owe you|owe) for|(?:how much|what) (?:do|are|would) you (?:charge|charging|asking)$|what do you get for|what (?:sum|price|amount) .*\b(?:ask|put) (?:for|on)|what do i owe(?: you)?$|how many {MONEY} (?:for|is|are)\b|how (?:expensive|pricey|dear) (?:is|are)|(?:^|what is |what are |what would be |name |me |know |ask |and |at what |what )(?:the |your |a |its |their )?(?:going |asking )?(?:price|prices|cost|rate|damage|quote|total)(?: check| me)?(?: (?:of|on|for)\b|$| (?<object4>(?:your |the |a )?W))|^(?:the )?(?<object5>W)(?: 's)? (?:price|cost|costs|prices)(?: what)?$",
    ),
    (
        Cue::Accept,
        r"^(?:(?:ok|yes|fine|sure|good|great|right|and|very well) )*(?:(?:it is |that is |we have |we have got |we got |you have |you have got |you got )?(?:yourself |ourselves )?(?:a )?(?:done )?(?:deal|bargain|sale)|done|sold|agreed|accepted|i (?:accept|agree)(?: .*)?|(?:wrap|ring|pack|bag|box) (?:it|them|me|that|those)(?: up)?(?: for me)?|hand (?:it|them) (?:over|across|here)|(?:i am|we are) (?:buying|taking|having) (?:it|them|that)|(?:let us |i will )?(?:settle|square) up(?: .*)?|consider (?:it|them) (?:bought|done|sold)|(?:yes )*give (?:it|them) here|(?:i will )?pay for (?:it|them|that|the W)|let us do (?:it|this|that)|do it|make it so|i am (?:in|sold)|you are on|(?:shut up and )?take (?:my|the|your) {MONEY}|here (?:is|are) (?:(?:(?:your|the|my|some) )?(?:{MONEY}|payment|cash)(?: .*)?)|here you (?:go|are)|there you go|keep the change|(?:i will )?pay (?:it|that|up|you|the price|full price|your price)|i will pay|(?:it is|they are) (?:all )?yours|pour (?:it|away)|charge (?:it|me)|buy)(?: thanks)?$",
    ),
    (
        Cue::Take,
        r"(?:^|(?:^| )(?:i|we) )(?:(?:think|guess|suppose|believe|reckon) (?:i|we) )?(?:will|am going to|would like to|want to) (?:take|have|buy|get|grab|go with|go for)\b|^(?:(?:ok|yes|fine|sure|and) )*(?:i (?:take|am taking)|let me (?:have|take|get|grab|buy)|(?:give me|i want|buy|take|give) (?<object>{IT}|N|the W)$|give (?<object2>it|them) to me)|^(?:ok |yes |fine )?(?:the )?(?<object3>W) it is$",
    ),
    (
        Cue::Buy,
        r"(?:{I}|{MAY_I}|where (?:can|do) i )(?:buy|buying|purchase|purchasing|acquire|order|rent|procure)(?: me| myself)?\b|{WILL_YOU}sell (?:me|us)\b|{WILL_YOU}sell (?<object2>.+) to (?:me|us)|(?:^|do you |^you |are you )(?:sell|selling|stock|carry|serve)\b|in the market for|shopping for|interested in (?:buying|purchasing)|(?:about|of) (?:buying|getting)|^(?:is|are) (?<object>.+) (?:for sale|in stock|available)",
    ),
    (
        Cue::Want,
        r"{I}(?:want|need|needing|wanting|require|desire|seek|seeking|crave|fancy|prefer|get|pick up|trade for|trade|(?:looking|searching|hoping|came|come|here|dying|kill) for|after|interested in)\b(?: to (?:get|have|see|trade for|trade|pick up|try))?|(?:would|^) ?(?:like|love)\b|{MAY_I}(?:get|have|see|take|grab|try|trouble you for|bother you for)\b|{WILL_YOU}(?:give|get|hand|pass|bring|pour|fetch|toss|throw|show|make|forge|craft|brew|mix|serve|grab|find|spare|slide|cut) (?:me|us)\b|{WILL_YOU}(?:forge|craft|brew|pour|spare|add|throw in|hand over|make (?:it|that))\b|(?:hook|set|fix) me up with|put me down for|(?:do|would|might|will) you (?:have|got|keep)\b|^(?:and )?(?:have you|you)(?: have)? got\b|^(?:and )?(?:have you|you have|got|have|is there|are there)\b|^(?:and )?any\b|how many (?<object>W) (?:do you|have you|are)",
    ),
    (
        Cue::Assent,
        r"^(?:(?:yes|ok|sure|fine|good|great|perfect|excellent|lovely|cool|nice|right|splendid|wonderful|awesome|absolutely|certainly|definitely|gladly|affirmative|confirm|confirmed|correct|brilliant|grand|indeed|of course|very well|fair enough|fair|go on|go ahead|sure thing|you bet|i do|i will|will do|so be it|works for me|suits me|thanks|(?:that|it) (?:is|will|would|sounds|seems) (?:a )?(?:be )?(?:fine|good|fair|great|perfect|reasonable|ok|do|work)(?: price| enough| nicely| to me| by me)?|(?:sounds|seems) (?:good|fair|great|fine|reasonable|right|like a (?:deal|plan))(?: to me| enough)?|(?:that|it) works(?: for me)?|a fair price|i can (?:do|live with) that) ?)+$",
    ),
    (Cue::Dissent, r"^(?:(?:no|negative|wait|thanks|sorry|i think) ?)+$"),
    (
        Cue::Bare,
        r"^(?:(?:and|or|ok|no|sorry|wait|yes|fine|maybe|only|how about|what about|what of|for|plus) )*(?<object>{THING}(?:\w+ of (?:your |the |that )?)?(?:W|N|one|ones|another|more|both|cheaper|cheapest|first|second|former|latter)(?: N)?(?: (?:and|or) .*W)?)(?: (?:instead|too|kind|sort|as well|more|thanks|of (?:them|those|these|yours)|for .*|to go|will do|would be \w+|sounds good|is fine))*$",
    ),
];

static COMPILED: LazyLock<Vec<(Cue, Regex)>> = LazyLock::new(|| {
    let money = format!("(?:{})s?", super::clause::MONEY.replace(' ', "|"));
    let parts = [
        ("{I}", I),
        ("{MAY_I}", MAY_I),
        ("{WILL_YOU}", WILL_YOU),
        ("{THING}", THING),
        ("{IT}", IT),
        ("{MONEY}", &money),
        (r"\w", "[a-zA-Z']"),
        (r"\b", r"(?-u:\b)"),
    ];
    let compile = |(cue, pattern): &(Cue, &str)| {
        let pattern = parts
            .iter()
            .fold(pattern.to_string(), |pattern, (name, part)| pattern.replace(name, part));
        (*cue, Regex::new(&pattern).expect("the tests use every rule"))
    };
    RULES.iter().map(compile).collect()
});

/// The cue of a clause, and the byte of `shape` at which its object begins.
pub fn cue(shape: &str) -> Option<(Cue, usize)> {
    COMPILED.iter().find_map(|(cue, pattern)| {
        let found = pattern.captures(shape).filter(|found| found.name("me").is_none())?;
        let object = found.iter().skip(1).flatten().next();
        Some((*cue, object.map_or(found.get_match().end(), |object| object.start())))
    })
}
