//! Deep links, which scope the window to an origin and may select one of its tools or calls.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

use crate::api::{Error, Result};
use crate::origin;

pub const SCHEME: &str = "webmcp";

/// `webmcp://inspect?origin=…&tool=…&call=…`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub origin: String,
    pub tool: Option<String>,
    /// A call's `uid`, which is the same on every machine, or its number in this machine's log.
    pub call: Option<String>,
}

impl Link {
    /// For an origin as a person types it. Opaque frames are in the log too, so their shared name is let through.
    pub fn to_origin(typed: &str) -> Result<Self> {
        let origin = if typed == origin::OPAQUE { typed.to_owned() } else { origin::parse(typed)? };
        Ok(Self { origin, tool: None, call: None })
    }
}

impl FromStr for Link {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || {
            let example = "webmcp://inspect?origin=https://example.com";
            Error::bad_input(format!("\"{text:.200}\" is not a link to an origin. A link looks like {example}."))
        };
        let is_ours = |url: &Url| {
            url.scheme() == SCHEME
                && url.host_str().is_some_and(|host| host.eq_ignore_ascii_case("inspect"))
                && matches!(url.path(), "" | "/")
        };
        let url = Url::parse(text).ok().filter(is_ours).ok_or_else(malformed)?;
        // Everything after the `?`: an origin given as a whole URL, unencoded, may bring a `#` of its own.
        let query = &url[url::Position::BeforeQuery..];
        let value = |name: &str| {
            let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
            (!value.is_empty()).then(|| percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        let origin = value("origin").ok_or_else(malformed)?;
        Ok(Self { tool: value("tool"), call: value("call"), ..Self::to_origin(&origin)? })
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("origin", &self.origin);
        query.extend_pairs(self.tool.iter().map(|tool| ("tool", tool)));
        query.extend_pairs(self.call.iter().map(|call| ("call", call)));
        // A plus stays a plus when a link is read, as in the unencoded origin `web+app://host`.
        write!(f, "{SCHEME}://inspect?{}", query.finish().replace('+', "%20"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::option;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_origin_may_be_encoded_or_not_and_carry_a_path() {
        for origin in [
            "https://shop.example",
            "https%3A%2F%2Fshop.example",
            "https://shop.example/",
            "HTTPS://Shop.Example:443/cart?id=1&x=2#top",
        ] {
            let link: Link = format!("webmcp://inspect/?origin={origin}&tool=buy&call=7").parse().unwrap();
            assert_eq!(link.to_string(), "webmcp://inspect?origin=https%3A%2F%2Fshop.example&tool=buy&call=7");
        }
    }

    #[test]
    fn malformed_links_are_refused() {
        for text in [
            "webmcp://inspect",
            "webmcp://inspect?origin=",
            "webmcp://inspect?origin=shop",
            "webmcp://run?origin=https://shop.example",
            "https://inspect?origin=https://shop.example",
        ] {
            assert!(text.parse::<Link>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_link_reads_back_as_it_was_written(
            origin in "(https?|web\\+app)://[a-w]{1,9}\\.[a-w]{2,3}(:300[0-9])?|file:///[a-z%&+]{1,9}|null",
            tool in option::of("\\PC{1,20}"),
            call in option::of("[0-9a-f-]{1,36}"),
        ) {
            let link = Link { origin, tool, call };
            prop_assert_eq!(link.to_string().parse::<Link>().unwrap(), link);
        }

        #[test]
        fn any_link_that_is_read_is_stable(text in "webmcp://inspect\\?origin=(https://)?\\PC{0,30}") {
            if let Ok(link) = text.parse::<Link>() {
                prop_assert_eq!(link.to_string().parse::<Link>().unwrap(), link);
            }
        }
    }
}
