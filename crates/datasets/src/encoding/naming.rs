//! What the name of a column says of its cells.

use crate::value::spelling::name_key;
use crate::value::unicode::normalise;

const CODES: [&str; 10] =
    ["id", "uid", "code", "zip", "zipcode", "postcode", "postalcode", "plz", "fips", "sku"];
const SERIALS: [&str; 8] = ["key", "no", "nr", "number", "index", "idx", "row", "phone"];
/// What is often run together with `id`.
const THINGS: [&str; 9] =
    ["account", "client", "customer", "order", "passenger", "patient", "record", "row", "user"];

/// From the weakest evidence that they are no measurements to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Plain,
    /// A name such as `order number` or `index`, which a measurement may have too.
    Serial,
    /// A name such as `store_id` or `zip`.
    Code,
    /// What pandas calls an index that has no name.
    RowLabels,
}

impl Naming {
    pub fn of(name: &str) -> Self {
        let name = normalise(name);
        let camel_case = ["Id", "ID", "Code"].iter().any(|suffix| {
            name.strip_suffix(suffix).is_some_and(|rest| rest.ends_with(char::is_lowercase))
        });
        let lower = name.to_lowercase();
        let words: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_code = |word: &str| {
            CODES.contains(&word)
                || word.strip_suffix("id").is_some_and(|thing| THINGS.contains(&thing))
        };
        match words[..] {
            ["unnamed", "0", ..] | ["index", "level", _] => Self::RowLabels,
            // `lines of code` and `orders per zip` count things.
            [.., "of" | "per" | "by" | "in", _] => Self::Plain,
            [.., last] if camel_case || is_code(last) => Self::Code,
            ["id" | "unnamed", ..] => Self::Serial,
            [.., last] if SERIALS.contains(&last) => Self::Serial,
            _ => Self::Plain,
        }
    }
}

/// Whether the column is called as one of people's names would be: `Name`, `full name`, `customer_name`.
pub fn may_name_people(name: &str) -> bool {
    name_key(name)
        .strip_suffix("name")
        .is_some_and(|whose| ["", "full", "employee"].contains(&whose) || THINGS.contains(&whose))
}
