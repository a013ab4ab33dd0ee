//! Finds secrets in a text, by their look or by the name before them.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::Regex;

use super::names::{self, Secrecy};
use super::regex;
use super::walk::Place;

type Found = (Range<usize>, Secrecy);

/// These are secrets as parameters of an address, and too common to be elsewhere.
const URL_PARAMETERS: &str = "key|code|sig|signature|session|sid|ticket|x-amz-signature|x-goog-signature";
/// After "password:", these begin a complaint about it.
const COMPLAINTS: &str = "at|bad|can|cannot|does|empty|enter|expected|expired|failed|has|incorrect|invalid|is|may|\
    missing|must|needs|no|none|not|please|required|should|the|too|unknown|use|was|weak|wrong|you|your";

/// The one group that takes part in a match is the secret.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?x-u) (?i:\bbearer) (?:\ +|%20|\+) ( [\w.~+/-]{16,}=* | [\w.~+/-]*(?:[\d_]|[.-]\w)[\w.~+/-]*=* )
        | (?i:\bbasic) \ + (?<basic> [A-Za-z\d+/]{4,}=* )
        | :// [\w.%+~@-]* : (?<password> (?u:[^\s/?\#"]+) ) @
        | \b ( eyJ[\w-]{5,} \. [\w-]{5,} \. [\w-]* )
        | \b ( (?: [sr]k_(?:live|test)_ | gh[pousr]_ | github_pat_ | xox[abps]- | sk- | AIza ) [\w-]{16,} | AKIA[A-Z\d]{16} )
        | ( -----BEGIN[A-Z\ ]*PRIVATE\ KEY----- [\w\s+/=\\:,]* )"#,
    )
});

/// A name of one or two words before its value, in a URL, a header, a message, or JSON that is quoted or cut short.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?:[A-Za-z]+ )?[A-Za-z_[^[:ascii:]]][-[:word:][^[:ascii:]]]*(?:\]|%5[Dd])?(?:\\*["'])? ?[:=] *"#)
});

static NAMING: LazyLock<Regex> = LazyLock::new(|| {
    let others = format!(r"(?i-u:basic |[?&#](?:{URL_PARAMETERS})=|%[[:xdigit:]]{{2}})|://[^ /]*@");
    regex(&format!("{}|{others}", names::anywhere()))
});

static ENCODED_PARAMETER: LazyLock<Regex> = LazyLock::new(|| regex(r#"=[^\s&#="]*%[^\s&#"]*"#));
static DIGIT_GROUPS: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\d{4,}(?:[ +-]\d{2,})*"));

/// False if a text, or the JSON that holds it, has no secret but those that are known anywhere by their look.
pub fn may_name_secret(text: &str) -> bool {
    NAMING.is_match(text)
}

/// Where a text holds secrets. The spans may overlap.
pub fn find(text: &str, place: Place) -> Vec<Found> {
    match place {
        Place::Secret(secrecy) => vec![(0..text.len(), secrecy)],
        Place::Description => credentials(text).collect(),
        Place::Text | Place::Key if may_name_secret(text) => {
            let mut found = find_decoded(text);
            let encoded = ENCODED_PARAMETER.find_iter(text).filter(|parameter| {
                let mut decoded = url::form_urlencoded::parse(parameter.as_str().as_bytes());
                decoded.any(|(_, value)| !find_decoded(&value).is_empty())
            });
            found.extend(encoded.map(|parameter| (parameter.start() + 1..parameter.end(), Secrecy::Likely)));
            found
        }
        Place::Text | Place::Key => credentials(text).chain(cards(text)).collect(),
    }
}

/// Whether a text is made of ordinary words, with none of the digits, symbols and mixed case of a token.
pub fn is_prose(text: &str) -> bool {
    static PROSE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:[A-Za-z][a-z']{0,14}[,.!?]?(?: |$))+$"));
    PROSE.is_match(text)
}

fn find_decoded(text: &str) -> Vec<Found> {
    credentials(text).chain(labelled(text)).chain(cards(text)).collect()
}

fn credentials(text: &str) -> impl Iterator<Item = Found> {
    // Looking for a match is cheaper than making room for its groups.
    let all = CREDENTIAL.is_match(text).then(|| CREDENTIAL.captures_iter(text));
    all.into_iter().flatten().filter_map(|groups| {
        let secrecy = if groups.name("password").is_some() { Secrecy::Certain } else { Secrecy::Likely };
        let is_secret = groups.name("basic").is_none_or(|word| is_user_and_password(word.as_str()));
        Some((groups.iter().skip(1).flatten().next()?.range(), secrecy)).filter(|_| is_secret)
    })
}

/// Tells Basic authentication from a "basic plan".
fn is_user_and_password(base64: &str) -> bool {
    let decoded = STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).unwrap_or_default();
    !is_prose(base64) && decoded.contains(&b':') && !decoded.iter().any(u8::is_ascii_control)
}

fn labelled(text: &str) -> Vec<Found> {
    let is_one_of = |list: &str, word: &str| list.split('|').any(|listed| listed.eq_ignore_ascii_case(word));
    let mut found: Vec<Found> = Vec::new();
    for label in LABEL.find_iter(text) {
        if found.last().is_some_and(|(last, _)| label.end() < last.end) {
            continue;
        }
        let name = label.as_str().trim_end_matches([' ', ':', '=']).trim_end_matches("%5D").trim_end_matches("%5d");
        let in_url = text[..label.start()].ends_with(['?', '&', '#']) && label.as_str().ends_with('=');
        let in_parameter = (in_url && is_one_of(URL_PARAMETERS, name)).then_some(Secrecy::Likely);
        let Some(mut secrecy) = names::of_name(name).or(in_parameter) else { continue };
        let (name, rest) = (name.to_ascii_lowercase(), &text[label.end()..]);
        let is_phrase = name.ends_with("phrase") || name.ends_with("mnemonic");
        let is_line = is_phrase || name.ends_with("authorization") || name.ends_with("cookie");
        let span = labelled_value(rest, is_line, in_url);
        // In a sentence, as in "Invalid token: expired", what follows the colon may be a reason.
        if span.start == 0 && label.as_str().ends_with(": ") && !is_phrase {
            let value = &rest[span.clone()];
            let is_complaint = is_one_of(COMPLAINTS, value.trim_end_matches(['.', '!']));
            if is_complaint || secrecy == Secrecy::Likely && (is_prose(value) || !value.contains(char::is_alphanumeric))
            {
                continue;
            }
            secrecy = if is_prose(value) { Secrecy::Likely } else { secrecy };
        }
        if !span.is_empty() {
            found.push((label.end() + span.start..label.end() + span.end, secrecy));
        }
    }
    found
}

fn cards(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for digits in DIGIT_GROUPS.find_iter(text) {
        let (before, after) = (&text[..digits.start()], &text[digits.end()..]);
        let is_fraction =
            before.strip_suffix('.').is_some_and(|whole| whole.ends_with(|letter: char| letter.is_ascii_digit()));
        // Digits between hexadecimal letters are part of an id.
        let is_hex = |letter: char| letter.is_ascii_hexdigit();
        let is_in_id = before.ends_with(is_hex) && after.starts_with(is_hex);
        if !is_fraction && !is_in_id {
            let numbers = card_numbers(digits.as_str());
            found.extend(numbers.map(|card| (digits.start() + card.start..digits.start() + card.end, Secrecy::Likely)));
        }
    }
    found
}

/// Where the value lies in the text that follows a label. With `is_line`, it may have spaces.
fn labelled_value(rest: &str, is_line: bool, in_url: bool) -> Range<usize> {
    let unescaped = rest.trim_start_matches('\\');
    if unescaped.starts_with(['"', '\'']) && !in_url {
        let (quote, inside) = rest.split_at(rest.len() - unescaped.len() + 1);
        let closing = inside.match_indices(quote).find(|(at, _)| !inside[..*at].ends_with('\\'));
        return quote.len()..quote.len() + closing.map_or(inside.len(), |(at, _)| at);
    }
    let end = match rest.as_bytes().first() {
        _ if in_url => rest.find(|letter: char| letter.is_whitespace() || "&#\"".contains(letter)),
        Some(b'{') => rest.find('}').map(|at| at + 1),
        Some(b'[') => rest.find(']').map(|at| at + 1),
        _ if is_line => rest.find(['\r', '\n', '"']),
        _ => rest.find(|letter: char| letter.is_whitespace() || "&,;\"})".contains(letter)),
    };
    let value = &rest[..end.unwrap_or(rest.len())];
    0..if matches!(value, "true" | "false" | "null" | "undefined") { 0 } else { value.len() }
}

/// The runs of whole groups that are card numbers: an expiry date may follow one.
fn card_numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let is_gap = |at: usize| !bytes.get(at).is_some_and(u8::is_ascii_digit);
    (0..bytes.len()).filter(move |&start| start == 0 || is_gap(start - 1)).filter_map(move |start| {
        let mut spans = (start + 13..=bytes.len().min(start + 23)).filter(|&end| is_gap(end)).map(|end| start..end);
        spans.find(|span| is_card_number(&bytes[span.clone()]))
    })
}

fn is_card_number(text: &[u8]) -> bool {
    let digits: Vec<_> = text.iter().filter(|byte| byte.is_ascii_digit()).map(|byte| u32::from(byte - b'0')).collect();
    // Times in milliseconds and most ids start otherwise, or have another length.
    let is_issued = matches!((digits[0], digits.len()), (2..=6, 16) | (3, 14 | 15) | (4, 13) | (4 | 6, 19));
    let luhn = |(at, digit): (usize, &u32)| if at % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    is_issued && digits.iter().rev().enumerate().map(luhn).sum::<u32>() % 10 == 0
}
