//! What the name of a column says of its cells.

use crate::value::spelling::name_key;
use crate::value::unicode::normalise;

const CODES: [&str; 10] =
    ["id", "uid", "code", "zip", "zipcode", "postcode", "postalcode", "plz", "fips", "sku"];
const SERIALS: [&str; 8] = ["key", "no", "nr", "number", "index", "idx", "row", "phone"];
/// What is often run together with `id`.
const THINGS: [&str; 9] =
    ["account", "client", "customer", "order", "passenger", "patient", "record", "row", "user"];

/// What the name of a measurement starts with, as in `CountLineCode` or `avg_code`.
const MEASURES: [&str; 11] =
    ["avg", "count", "lines", "max", "mean", "min", "num", "percent", "ratio", "sum", "total"];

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
        let words = words(name);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let is_code = |word: &str| {
            CODES.contains(&word)
                || word.strip_suffix("id").is_some_and(|thing| THINGS.contains(&thing))
        };
        match words[..] {
            ["unnamed", "0", ..] | ["index", "level", _] => Self::RowLabels,
            // `lines of code` and `orders per zip` count things.
            [.., "of" | "per" | "by" | "in", _] => Self::Plain,
            [first, _, ..] if MEASURES.contains(&first) => Self::Plain,
            [.., last] if is_code(last) => Self::Code,
            ["id" | "unnamed", ..] => Self::Serial,
            [.., last] if SERIALS.contains(&last) => Self::Serial,
            _ => Self::Plain,
        }
    }
}

/// The words of `store id`, `store_id` or `storeID`, in lower case.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<_> = normalise(name).chars().collect();
    let humps = characters.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase()));
    let words =
        humps.flat_map(|hump| hump.split(|c| !c.is_alphanumeric())).filter(|word| !word.is_empty());
    words.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}

/// Whether the column is called as one of people's names would be: `Name`, `full name`, `customer_name`.
pub fn may_name_people(name: &str) -> bool {
    name_key(name)
        .strip_suffix("name")
        .is_some_and(|whose| ["", "full", "employee"].contains(&whose) || THINGS.contains(&whose))
}
