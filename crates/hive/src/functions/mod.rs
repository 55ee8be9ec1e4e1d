//! The scalar functions. One that is not listed here is refused, whether or not DataFusion has it.

mod arrays;
mod call;
mod concat;
mod conditional;
mod date_arithmetic;
mod date_parts;
mod date_text;
mod encoding;
pub(crate) mod generators;
mod json;
mod json_typed;
mod maps;
mod math;
mod patterns;
mod rounding;
mod structs;
mod substrings;
mod text;
mod url;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

pub(crate) use arrays::subscript;
pub(crate) use call::Call;

pub(crate) use structs::{make_struct, struct_member};

use crate::error::{Result, invalid};
use crate::time::Clock;
use crate::typed::Typed;

/// A function's names, parted by spaces; how many arguments it takes; and what builds a call of it.
pub(crate) type Entry<Build> = (&'static str, RangeInclusive<usize>, Build);
pub(crate) const ANY: usize = usize::MAX;

/// These take a lambda, so the planner builds them.
pub(crate) const HIGHER_ORDER: [&str; 4] = ["transform", "filter", "exists", "forall"];

type Build = fn(Call) -> Result<Typed>;

const FUNCTIONS: &[Entry<Build>] = &[
    ("if", 3..=3, conditional::choose),
    ("coalesce", 1..=ANY, conditional::coalesce),
    ("nvl ifnull", 2..=2, conditional::coalesce),
    ("nvl2", 3..=3, conditional::nvl2),
    ("nullif", 2..=2, conditional::nullif),
    ("isnull isnotnull", 1..=1, conditional::is_null),
    ("isnan", 1..=1, conditional::is_nan),
    ("typeof", 1..=1, conditional::type_of),
    ("greatest least", 2..=ANY, conditional::greatest_or_least),
    ("boolean tinyint smallint int bigint float double decimal string binary date timestamp", 1..=1, conditional::cast),
    //
    ("concat", 1..=ANY, concat::concat),
    ("concat_ws", 1..=ANY, concat::concat_ws),
    ("length char_length character_length len", 1..=1, text::length),
    ("octet_length", 1..=1, text::octet_length),
    ("upper ucase", 1..=1, text::upper),
    ("lower lcase", 1..=1, text::lower),
    ("initcap", 1..=1, text::initcap),
    ("reverse", 1..=1, text::reverse),
    ("repeat", 2..=2, text::repeat),
    ("space", 1..=1, text::space),
    ("lpad rpad", 2..=3, text::pad),
    ("replace", 2..=3, text::replace),
    ("translate", 3..=3, text::translate),
    ("ascii", 1..=1, text::ascii),
    ("chr char", 1..=1, text::chr),
    ("levenshtein", 2..=2, text::levenshtein),
    ("parse_url", 2..=3, url::parse_url),
    ("uuid", 0..=0, text::uuid),
    ("substr substring", 2..=3, substrings::substr),
    ("left right", 2..=2, substrings::left_or_right),
    ("substring_index", 3..=3, substrings::substring_index),
    ("split_part", 3..=3, substrings::split_part),
    ("trim ltrim rtrim", 1..=2, substrings::trim),
    ("instr", 2..=2, substrings::instr),
    ("locate position", 2..=3, substrings::locate),
    ("find_in_set", 2..=2, substrings::find_in_set),
    ("contains startswith endswith", 2..=2, substrings::contains),
    ("like ilike", 2..=3, patterns::like),
    ("rlike regexp regexp_like", 2..=2, patterns::rlike),
    ("regexp_replace", 3..=3, patterns::replace),
    ("regexp_extract", 2..=3, patterns::extract),
    ("regexp_extract_all", 2..=3, patterns::extract_all),
    ("split", 2..=3, patterns::split),
    //
    ("md5 sha sha1", 1..=1, encoding::digest),
    ("sha2", 2..=2, encoding::sha2),
    ("crc32", 1..=1, encoding::crc32),
    ("xxhash64", 1..=ANY, encoding::xxhash64),
    ("hex", 1..=1, encoding::hex),
    ("unhex", 1..=1, encoding::unhex),
    ("bin", 1..=1, encoding::bin),
    ("base64", 1..=1, encoding::base64),
    ("unbase64", 1..=1, encoding::unbase64),
    ("conv", 3..=3, encoding::conv),
    //
    ("abs", 1..=1, math::abs),
    ("positive negative", 1..=1, math::signed),
    ("mod pmod", 2..=2, math::modulus),
    ("sign signum sqrt cbrt exp sin cos tan asin acos atan degrees radians", 1..=1, math::of_double),
    ("ln log2 log10", 1..=1, math::logarithm),
    ("log", 1..=2, math::logarithm),
    ("pow power atan2", 2..=2, math::of_two_doubles),
    ("pi e", 0..=0, math::constant),
    ("rand random", 0..=1, math::rand),
    ("shiftleft shiftright shiftrightunsigned", 2..=2, math::shift),
    ("round bround", 1..=2, rounding::round),
    ("floor ceil ceiling", 1..=1, rounding::floor_or_ceil),
    ("format_number", 2..=2, rounding::format_number),
    //
    ("current_date curdate current_timestamp now", 0..=0, date_parts::now),
    (
        "year quarter month day dayofmonth dayofweek weekday dayofyear weekofyear hour minute second",
        1..=1,
        date_parts::part,
    ),
    ("date_part", 2..=2, date_parts::date_part),
    ("trunc", 2..=2, date_parts::trunc),
    ("date_trunc", 2..=2, date_parts::date_trunc),
    ("make_date", 3..=3, date_parts::make_date),
    ("date_add dateadd date_sub", 2..=2, date_arithmetic::add_days),
    ("datediff date_diff", 2..=2, date_arithmetic::datediff),
    ("add_months", 2..=2, date_arithmetic::months_later),
    ("months_between", 2..=3, date_arithmetic::months_between),
    ("last_day", 1..=1, date_arithmetic::last_day),
    ("next_day", 2..=2, date_arithmetic::next_day),
    ("from_utc_timestamp to_utc_timestamp", 2..=2, date_arithmetic::change_zone),
    ("date_format", 2..=2, date_text::date_format),
    ("to_date to_timestamp", 1..=2, date_text::to_date_or_timestamp),
    ("from_unixtime", 1..=2, date_text::from_unixtime),
    ("unix_timestamp", 0..=2, date_text::unix_timestamp),
    ("to_unix_timestamp", 1..=2, date_text::unix_timestamp),
    //
    ("array", 0..=ANY, arrays::array),
    ("size cardinality", 1..=1, arrays::size),
    ("element_at", 2..=2, arrays::element_at),
    ("array_contains", 2..=2, arrays::contains),
    ("sort_array", 1..=2, arrays::sort),
    ("array_distinct", 1..=1, arrays::distinct),
    ("array_min array_max", 1..=1, arrays::min_or_max),
    ("array_union", 2..=2, arrays::union),
    ("array_intersect array_except", 2..=2, arrays::intersect_or_except),
    ("slice", 3..=3, arrays::slice),
    ("array_join", 2..=2, concat::array_join),
    ("map", 0..=ANY, maps::map),
    ("map_keys map_values", 1..=1, maps::keys_or_values),
    ("map_entries", 1..=1, maps::entries),
    ("str_to_map", 1..=3, maps::str_to_map),
    ("struct", 1..=ANY, structs::unnamed),
    ("named_struct", 2..=ANY, structs::named),
    ("get_json_object", 2..=2, json::get_json_object),
    ("to_json", 1..=1, json_typed::to_json),
    ("from_json", 2..=2, json_typed::from_json),
];

pub(crate) fn call(name: &str, args: Vec<Typed>, clock: Clock) -> Result<Typed> {
    let call = Call::new(name, args, clock);
    build(lookup(name)?, &call)?(call)
}

pub(crate) fn lookup(name: &str) -> Result<&'static Entry<Build>> {
    static BY_NAME: LazyLock<HashMap<&str, &Entry<Build>>> = LazyLock::new(|| {
        FUNCTIONS.iter().flat_map(|entry| entry.0.split(' ').map(move |name| (name, entry))).collect()
    });
    BY_NAME.get(name).map_or_else(|| no_such_function(name), |entry| Ok(*entry))
}

pub(crate) fn all_names() -> impl Iterator<Item = &'static str> {
    names_in(FUNCTIONS).chain(crate::aggregates::names()).chain(generators::names()).chain(HIGHER_ORDER)
}

fn no_such_function<T>(name: &str) -> Result<T> {
    match terrace_sql::nearest(name, all_names()) {
        _ if generators::is_known(name) => {
            invalid(format!("{name} must be in LATERAL VIEW, or a whole item of the select list"))
        }
        Some(near) if near == name => invalid(format!("{name} is not a generator such as explode")),
        Some(near) => invalid(format!("the function `{name}` is not supported; did you mean `{near}`?")),
        None => invalid(format!("the function `{name}` is not supported")),
    }
}

pub(crate) fn names_in<B>(entries: &'static [Entry<B>]) -> impl Iterator<Item = &'static str> {
    entries.iter().flat_map(|entry| entry.0.split(' '))
}

/// What builds the call, if it is of one of `entries` and has a right number of arguments.
pub(crate) fn entry<B: Copy>(entries: &[Entry<B>], call: &Call) -> Result<B> {
    match entries.iter().find(|entry| entry.0.split(' ').any(|name| name == call.name)) {
        Some(entry) => build(entry, call),
        None => no_such_function(call.name),
    }
}

fn build<B: Copy>((_, counts, build): &Entry<B>, call: &Call) -> Result<B> {
    let expected = match (*counts.start(), *counts.end()) {
        _ if counts.contains(&call.args.len()) => return Ok(*build),
        (1, 1) => "1 argument".into(),
        (least, ANY) => format!("{least} or more arguments"),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    invalid(format!("{} takes {expected}, not {}", call.name, call.args.len()))
}
