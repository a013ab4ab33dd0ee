//! Recognises secrets, by their name or their look.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Matches a name in snake case.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u) (?: pass_?(?:word|wd|phrase|code)s? | secrets? | token | credentials? | cookies? | authorization | jwt
            | (?:api|access|private|secret|signing|encryption|license|auth)_?keys? | (?:access|refresh|auth|api)_?tokens
            | (?:card|cc|account|social_?security)_?(?:number|num|no)s? | (?:credit|debit)_?card | sess(?:ion)?_?id
            | (?:security|verification|recovery|backup|one_?time|mfa|2fa)_?codes?
            | (?:^|_) (?: pass | pwd | pw | pin | t?otp | cv[vc] | csc | ssn | iban | auth | bearer | csrf | xsrf ) )
        (?: _? (?: \d+ | value | code | hash | confirm | confirmation | again | repeat | new | old | header ) )* $",
    )
});

/// The one group that takes part in a match is the secret.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u) (?i:\bbearer) (?:\ +|%20|\+) ( [\w.~+/-]{16,}=* | [\w.~+/-]*(?:[\d_]|[.-]\w)[\w.~+/-]*=* )
        | :// [\w.%+~-]* : ( [\w.%+~!$&*=-]+ ) @
        | \b ( eyJ[\w-]{5,} \. [\w-]{5,} \. [\w-]* )
        | \b ( (?: [sr]k_(?:live|test)_ | gh[pousr]_ | github_pat_ | xox[abps]- | sk- | AIza ) [\w-]{16,} | AKIA[A-Z\d]{16} )
        | ( -----BEGIN[A-Z\ ]*PRIVATE\ KEY----- [\w\s+/=\\:,]* )",
    )
});

/// A name before its value, in a URL, a header, a console message or JSON that is quoted or cut short.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?i-u)(?:(?:card|api|secret|access|security) )?[a-z_][\w-]*(?:\]|%5D)?(?:\\*["'])? ?[:=] *"#)
});

static ENCODED_PARAMETER: LazyLock<Regex> = LazyLock::new(|| regex(r#"=[^\s&#="]*%[^\s&#"]*"#));
static DIGIT_GROUPS: LazyLock<Regex> = LazyLock::new(|| regex(r"(?-u)\d{4,}(?:[ +-]\d{2,})*"));

pub fn is_secret_name(name: &str) -> bool {
    let (mut snake, mut after_lower) = (String::with_capacity(name.len() + 4), false);
    for letter in name.chars() {
        if after_lower && letter.is_uppercase() {
            snake.push('_');
        }
        after_lower = letter.is_lowercase();
        snake.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { '_' });
    }
    NAME.is_match(snake.trim_end_matches('_'))
}

/// Where a text holds secrets. The spans may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let encoded = ENCODED_PARAMETER.find_iter(text).filter(|parameter| {
        let mut decoded = url::form_urlencoded::parse(parameter.as_str().as_bytes());
        decoded.any(|(_, value)| !find_plain(&value).is_empty())
    });
    let mut spans = find_plain(text);
    spans.extend(encoded.map(|parameter| parameter.start() + 1..parameter.end()));
    spans
}

pub fn credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    CREDENTIAL.captures_iter(text).filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.range()))
}

fn find_plain(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = credentials(text).collect();
    let mut covered = 0;
    for label in LABEL.find_iter(text) {
        let name = label.as_str().trim_end_matches([' ', ':', '=']).trim_end_matches("%5D");
        let in_url = text[..label.start()].ends_with(['?', '&', '#']);
        // These names are secrets in an address, and too common to be elsewhere.
        let is_secret = || {
            is_secret_name(name) || (in_url && matches!(name, "key" | "code" | "sig" | "signature" | "session" | "sid"))
        };
        if label.end() >= covered && is_secret() {
            let value = labelled_value(name, &text[label.end()..], in_url);
            covered = label.end() + value.end;
            spans.push(label.end() + value.start..covered);
        }
    }
    for digits in DIGIT_GROUPS.find_iter(text) {
        let (before, after) = (&text[..digits.start()], &text[digits.end()..]);
        let is_fraction =
            before.strip_suffix('.').is_some_and(|whole| whole.ends_with(|letter: char| letter.is_ascii_digit()));
        // Digits between hexadecimal letters are part of an id.
        let is_hex = |letter: char| letter.is_ascii_hexdigit();
        let is_in_id = before.ends_with(is_hex) && after.starts_with(is_hex);
        if !is_fraction && !is_in_id {
            spans.extend(
                card_numbers(digits.as_str()).map(|card| digits.start() + card.start..digits.start() + card.end),
            );
        }
    }
    spans.retain(|span| !span.is_empty());
    spans
}

/// Where the value lies in the text that follows a label.
fn labelled_value(name: &str, rest: &str, in_url: bool) -> Range<usize> {
    let unescaped = rest.trim_start_matches('\\');
    if unescaped.starts_with(['"', '\'']) && !in_url {
        let (quote, inside) = rest.split_at(rest.len() - unescaped.len() + 1);
        let closing = inside.match_indices(quote).find(|(at, _)| !inside[..*at].ends_with('\\'));
        return quote.len()..quote.len() + closing.map_or(inside.len(), |(at, _)| at);
    }
    let name = name.to_ascii_lowercase();
    let end = match rest.as_bytes().first() {
        _ if in_url => rest.find(|letter: char| letter.is_whitespace() || "&#\"".contains(letter)),
        Some(b'{') => rest.find('}').map(|at| at + 1),
        Some(b'[') => rest.find(']').map(|at| at + 1),
        _ if name.ends_with("authorization") || name.ends_with("cookie") => rest.find(['\r', '\n', '"']),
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
