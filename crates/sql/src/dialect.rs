//! The dialects that lineage reads. They share one grammar, and differ in how text is cut into tokens.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    #[default]
    Hive,
    Spark,
    MaxCompute,
    Doris,
    MySql,
    Postgres,
    Oracle,
}

impl Dialect {
    /// As terrace.yaml spells them.
    pub const NAMES: [(&str, Dialect); 7] = [
        ("hive", Self::Hive),
        ("spark", Self::Spark),
        ("maxcompute", Self::MaxCompute),
        ("doris", Self::Doris),
        ("mysql", Self::MySql),
        ("postgres", Self::Postgres),
        ("oracle", Self::Oracle),
    ];
    pub const ALL: [Dialect; 7] =
        [Self::Hive, Self::Spark, Self::MaxCompute, Self::Doris, Self::MySql, Self::Postgres, Self::Oracle];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub(crate) fn syntax(self) -> &'static Syntax {
        match self {
            Self::Hive | Self::Spark | Self::MaxCompute => &HIVE,
            Self::Doris | Self::MySql => &MYSQL,
            Self::Postgres => &POSTGRES,
            Self::Oracle => &ORACLE,
        }
    }
}

pub(crate) struct Syntax {
    /// Its place in [`SYNTAXES`].
    pub id: u8,
    /// Whether to accept what lineage understands and Terrace does not run.
    pub extended: bool,
    /// `'it\'s'`. Without them, `'C:\'` is a whole string.
    pub backslash_escapes: bool,
    /// `"a"` is a name, and not a string.
    pub double_quoted_names: bool,
    pub nested_comments: bool,
    /// `#` starts a comment.
    pub hash_comments: bool,
    /// `$$ … $$` is a string, or the body of a function.
    pub dollar_quotes: bool,
    /// `v$session` and `part#` are names.
    pub signs_in_names: bool,
    /// `a -> 'b'` reads a field of JSON.
    pub json_arrows: bool,
    /// `PARTITION (p1)` names a partition, and not a column.
    pub named_partitions: bool,
    /// `dual` is no stored table.
    pub has_dual: bool,
    /// Words that look like columns and are not.
    pub pseudo_columns: &'static [&'static str],
    /// Commands of the dialect's client, which end with their line.
    pub line_commands: &'static [&'static str],
}

pub(crate) static SYNTAXES: [&Syntax; 5] = [&RUN, &HIVE, &MYSQL, &POSTGRES, &ORACLE];

/// The Hive SQL that Terrace runs.
pub(crate) const RUN: Syntax = Syntax {
    id: 0,
    extended: false,
    backslash_escapes: true,
    double_quoted_names: false,
    nested_comments: true,
    hash_comments: false,
    dollar_quotes: false,
    signs_in_names: false,
    json_arrows: false,
    named_partitions: false,
    has_dual: false,
    pseudo_columns: &[],
    line_commands: &[],
};

/// Hive has no `#` comments, but files that are pasted into its client do.
const HIVE: Syntax = Syntax { id: 1, extended: true, hash_comments: true, pseudo_columns: &["current_user"], ..RUN };

const MYSQL: Syntax = Syntax {
    id: 2,
    nested_comments: false,
    json_arrows: true,
    named_partitions: true,
    has_dual: true,
    pseudo_columns: &["current_user", "current_time", "localtime", "localtimestamp", "utc_date", "utc_timestamp"],
    ..HIVE
};

/// With Greenplum and the other warehouses made from it, which took `sysdate` and `dual` from Oracle.
const POSTGRES: Syntax = Syntax {
    id: 3,
    backslash_escapes: false,
    double_quoted_names: true,
    nested_comments: true,
    hash_comments: false,
    dollar_quotes: true,
    pseudo_columns: &["current_user", "session_user", "current_time", "localtime", "localtimestamp", "sysdate", "ctid"],
    ..MYSQL
};

const ORACLE: Syntax = Syntax {
    id: 4,
    nested_comments: false,
    dollar_quotes: false,
    signs_in_names: true,
    pseudo_columns: &["sysdate", "systimestamp", "rownum", "rowid", "level", "user", "connect_by_isleaf", "sqlerrm"],
    line_commands: &["set", "prompt", "spool", "whenever", "rem", "define", "exec", "exit", "quit", "conn", "connect"],
    ..POSTGRES
};
