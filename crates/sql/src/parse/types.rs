//! Types as they are written in DDL and casts.

use sqlparser::ast::{DataType, ExactNumberInfo, Ident, TimezoneInfo};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::tokens::{Tokens, error_at};
use super::{Parsed, fragment};
use crate::limits::MAX_NESTING;
use crate::{Diagnostic, Source, Type, nearest};

pub(super) const PLAIN: [(&str, Type); 18] = [
    ("void", Type::Void),
    ("boolean", Type::Boolean),
    ("tinyint", Type::TinyInt),
    ("byte", Type::TinyInt),
    ("smallint", Type::SmallInt),
    ("short", Type::SmallInt),
    ("int", Type::Int),
    ("integer", Type::Int),
    ("bigint", Type::BigInt),
    ("long", Type::BigInt),
    ("float", Type::Float),
    ("real", Type::Float),
    ("double", Type::Double),
    ("string", Type::String),
    ("binary", Type::Binary),
    ("date", Type::Date),
    ("timestamp", Type::Timestamp),
    ("timestamp_ntz", Type::Timestamp),
];

impl Type {
    /// Reads `decimal(16,2)`, `map<string,int>` and so on.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        fragment(&Source::new("", text).whole(), None, hive_type)
    }

    /// The target of a `CAST`.
    pub fn from_ast(data_type: &DataType) -> Result<Self, Diagnostic> {
        Self::parse(&data_type.to_string())
    }

    /// sqlparser prints nested types in other dialects' ways, so those are kept as their text.
    pub fn to_ast(&self) -> DataType {
        match self {
            Type::Boolean => DataType::Boolean,
            Type::TinyInt => DataType::TinyInt(None),
            Type::SmallInt => DataType::SmallInt(None),
            Type::Int => DataType::Int(None),
            Type::BigInt => DataType::BigInt(None),
            Type::Float => DataType::Float(ExactNumberInfo::None),
            Type::Double => DataType::Double(ExactNumberInfo::None),
            Type::Decimal { precision, scale } => {
                DataType::Decimal(ExactNumberInfo::PrecisionAndScale((*precision).into(), (*scale).into()))
            }
            Type::String => DataType::String(None),
            Type::Binary => DataType::Binary(None),
            Type::Date => DataType::Date,
            Type::Timestamp => DataType::Timestamp(None, TimezoneInfo::None),
            Type::Void | Type::Array(_) | Type::Map(..) | Type::Struct(_) => {
                DataType::Custom(vec![Ident::new(self.to_string())].into(), Vec::new())
            }
        }
    }

    pub(super) fn decimal(precision: u64, scale: u64) -> Option<Self> {
        ((1..=38).contains(&precision) && scale <= precision)
            .then_some(Type::Decimal { precision: precision as u8, scale: scale as u8 })
    }
}

pub(crate) fn hive_type(parser: &mut Parser) -> Parsed<Type> {
    nested_type(parser, 0)
}

pub(super) fn nested_type(parser: &mut Parser, depth: usize) -> Parsed<Type> {
    if depth > MAX_NESTING {
        return parser.refuse(&format!("this type is nested more than {MAX_NESTING} deep"), "flatten it");
    }
    let (place, Token::Word(_)) = (parser.place(), parser.ahead(0)) else { return parser.expecting("a type") };
    let inner = |parser: &mut Parser| nested_type(parser, depth + 1);
    let is_nested = *parser.ahead(1) == Token::Lt && parser.sees_any(&["ARRAY", "MAP", "STRUCT"]);
    if parser.extended() && !is_nested {
        return super::extended::flat_type(parser, depth);
    }
    let name = parser.lower_name()?;
    match name.as_str() {
        "varchar" | "char" | "character" => parser.optional_list(Parser::parse_literal_uint).map(|_| Type::String),
        "decimal" | "dec" | "numeric" => {
            let kind = match parser.optional_list(Parser::parse_literal_uint)?[..] {
                [] => Type::decimal(10, 0),
                [precision] => Type::decimal(precision, 0),
                [precision, scale] => Type::decimal(precision, scale),
                _ => None,
            };
            let help = "write decimal(precision, scale), with 1 to 38 digits and a scale no greater than that";
            kind.map_or_else(|| error_at(place, "this is not a valid decimal type", help), Ok)
        }
        "timestamp" if parser.sees("WITH") => parser.refuse(
            "a timestamp with a time zone is not supported",
            "write `timestamp`, which is in the project's zone",
        ),
        "double" if parser.eat("PRECISION") => Ok(Type::Double),
        "array" => angled(parser, |parser| Ok(Type::Array(Box::new(inner(parser)?)))),
        "map" => angled(parser, |parser| {
            let key = inner(parser)?;
            parser.expect_token(&Token::Comma)?;
            Ok(Type::Map(Box::new(key), Box::new(inner(parser)?)))
        }),
        "struct" => angled(parser, |parser| {
            let fields = parser.parse_comma_separated(|parser| {
                let name = parser.lower_name()?;
                parser.eat_token(Token::Colon);
                let kind = inner(parser)?;
                super::create::comment(parser)?;
                Ok((name, kind))
            });
            fields.map(Type::Struct)
        }),
        _ => match PLAIN.iter().find(|(known, _)| *known == name) {
            Some((_, kind)) => Ok(kind.clone()),
            None => error_at(place, &format!("`{name}` is not a type that Terrace has"), &instead_of(&name)),
        },
    }
}

pub(super) fn angled(parser: &mut Parser, rule: impl FnOnce(&mut Parser) -> Parsed<Type>) -> Parsed<Type> {
    parser.expect_token(&Token::Lt)?;
    let kind = rule(parser)?;
    parser.expect_token(&Token::Gt)?;
    Ok(kind)
}

fn instead_of(name: &str) -> String {
    let near = match name {
        "text" | "varchar2" => Some("string"),
        "datetime" => Some("timestamp"),
        "number" => Some("decimal"),
        _ => nearest(name, PLAIN.iter().map(|(known, _)| *known).chain(["decimal", "varchar", "array", "struct"])),
    };
    near.map_or("use a type such as string, bigint, decimal(16,2) or date".to_owned(), |near| format!("write `{near}`"))
}
