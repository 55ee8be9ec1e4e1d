//! JSON Schemas for editors, made from the keys that the files are read against.

use serde_json::{Map, Value, json};

use super::key::{Key, Shape};
use super::{indicator, settings, standards, table};

/// A kind of YAML file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaKind {
    Project,
    Table,
    Standards,
    Indicators,
}

impl SchemaKind {
    pub const ALL: [Self; 4] = [Self::Project, Self::Table, Self::Standards, Self::Indicators];

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Table => "table",
            Self::Standards => "standards",
            Self::Indicators => "indicators",
        }
    }

    /// A glob of the files that are of this kind.
    pub fn files(self) -> &'static str {
        match self {
            Self::Project => super::SETTINGS_FILE,
            Self::Table => "tables/**/*.yaml",
            Self::Standards => "standards/**/*.yaml",
            Self::Indicators => "indicators/**/*.yaml",
        }
    }
}

/// The schema of one document. It is of draft 7, which every editor reads. `check_rules` are the rules of
/// `terrace check`, each with what it finds.
pub fn json_schema(kind: SchemaKind, check_rules: &[(&str, String)]) -> Value {
    let body = match kind {
        SchemaKind::Project => of_map(settings::KEYS),
        SchemaKind::Table => or_null(of(table::TABLE)),
        SchemaKind::Indicators => or_null(of_map(indicator::KEYS)),
        SchemaKind::Standards => {
            let mut body = or_null(of_map(standards::KEYS));
            let rules = &mut body["properties"][standards::CHECK_RULES];
            let setting = std::mem::replace(&mut rules["additionalProperties"], false.into());
            // Draft 7 ignores whatever stands beside a `$ref`.
            let rule = |about| json!({"description": about, "allOf": [{"$ref": "#/definitions/rule"}]});
            rules["properties"] = check_rules.iter().map(|(name, about)| (*name, rule(about))).collect();
            body["definitions"] = json!({"rule": setting});
            body
        }
    };
    let head = json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": kind.files()});
    [head, body].into_iter().filter_map(|part| part.as_object().cloned()).flatten().collect()
}

fn of(shape: Shape) -> Value {
    match shape {
        Shape::Text => json!({"type": ["string", "number", "boolean"]}),
        Shape::Flag => {
            json!({"anyOf": [{"type": "boolean"}, in_any_case(&["true", "false", "yes", "no", "on", "off"])]})
        }
        Shape::Count => json!({"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+$"}),
        Shape::Duration(units) => {
            json!({"type": ["string"], "pattern": format!("^[0-9]+ *[{units}{}]$", units.to_uppercase())})
        }
        // The list is what an editor offers.
        Shape::Choice(names) => json!({"anyOf": [{"enum": names()}, in_any_case(&names())]}),
        Shape::List(item) => json!({"anyOf": [{"type": "array", "items": of(*item)}, of(*item)]}),
        Shape::Map(keys) => of_map(keys),
        Shape::Joined(keys) => of_map(&keys()),
        Shape::Named(value) => json!({"type": ["object"], "additionalProperties": or_null(of(*value))}),
        Shape::Either(shapes) => json!({"anyOf": shapes.iter().copied().map(of).collect::<Value>()}),
    }
}

fn of_map(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let mut schema = if key.is_required { of(key.shape) } else { or_null(of(key.shape)) };
        schema["description"] = key.about.into();
        (key.name.to_owned(), schema)
    };
    let properties: Map<String, Value> = keys.iter().map(property).collect();
    let required: Vec<&str> = keys.iter().filter(|key| key.is_required).map(|key| key.name).collect();
    json!({"type": ["object"], "properties": properties, "required": required, "additionalProperties": false})
}

fn or_null(mut schema: Value) -> Value {
    if let Some(types) = schema.get_mut("type").and_then(Value::as_array_mut) {
        types.push("null".into());
    } else if let Some(options) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
        options.push(json!({"type": "null"}));
    }
    schema
}

/// As `Node::choice` reads them. A schema's patterns have no flag for letter case.
fn in_any_case(words: &[&str]) -> Value {
    let spell = |c: char| match c {
        '-' | '_' => "[-_]".to_owned(),
        _ if c.is_ascii_alphabetic() => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
        _ => regex::escape(&c.to_string()),
    };
    let words: Vec<String> = words.iter().map(|word| word.chars().map(spell).collect()).collect();
    json!({"type": "string", "pattern": format!("^({})$", words.join("|"))})
}
