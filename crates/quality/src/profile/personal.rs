//! Which columns look as if they hold personal data. In doubt a column does: that only hides its values.

use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Regex, RegexSet};
use serde::Serialize;
use terrace_sql::{Column, Type};

use super::tally::Tally;
use super::{is_among, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Personal {
    /// Marked `sensitive`, or derived from a column that is.
    Sensitive,
    IdNumber,
    BankCard,
    Phone,
    Email,
    Name,
    Address,
    Birthday,
    Secret,
}

/// Looser than a rule's formats, since a number with a wrong check digit is still somebody's.
const LOOKS: [(Personal, &str); 4] = [
    (Personal::IdNumber, "[1-9][0-9]{5}(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]{4}[0-9Xx]"),
    (Personal::BankCard, "(62|4[0-9]|5[1-5])[0-9]{2}([ -]?[0-9]{4}){3}([ -]?[0-9]{1,3})?"),
    (Personal::Phone, r"(\+?86[ -]?)?1[3-9][0-9][ -]?[0-9]{4}[ -]?[0-9]{4}"),
    (Personal::Email, r"[^@ ]+@[^@ .]+(\.[^@ .]+)+"),
];
/// The share of a column's values that makes it personal. Chance gives about a tenth of 16-digit numbers a card's look.
const MIN_SHARE: f64 = 0.3;

/// The words of a name, joined in pairs too, and the phrases of a name or comment in Chinese.
const NAMES: [(Personal, &str, &str); 8] = [
    (
        Personal::IdNumber,
        "idcard idno idnum idnumber certno identityno passport ssn sfz sfzh zjhm",
        "身份证 证件号 护照",
    ),
    (Personal::BankCard, "bankcard cardno cardnum cardnumber creditcard iban yhkh", "银行卡 卡号"),
    (Personal::Phone, "phone telephone cellphone mobile tel msisdn sjh sjhm lxdh", "手机 电话"),
    (Personal::Email, "email mail", "邮箱 电子邮件"),
    (Personal::Name, "realname fullname firstname lastname surname username nickname xm", "姓名 收货人 收件人 联系人"),
    (Personal::Address, "address addr street", "地址 住址"),
    (Personal::Birthday, "birthday birthdate birth dob csrq", "生日 出生"),
    (Personal::Secret, "password passwd pwd secret token", "密码"),
];
const PEOPLE: &str = "user users cust customer customers client member members employee employees emp staff person \
                      people patient student contact consignee receiver holder";
/// A name that ends so tells something about the personal value, and is not it: `address_id`, `phone_type`.
const ABOUT: &str = "id type kind status state flag cnt count level brand model verified";
const ABOUT_IN_CHINESE: &str = "类型 状态 标志 数量 次数 品牌 型号 id";

impl Personal {
    pub(super) fn by_values(tally: &Tally) -> Option<Self> {
        static WHOLE: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(LOOKS.map(|(_, look)| format!(r"^\s*(?:{look})\s*$"))).expect("these regexes are valid")
        });
        let mut counts = [0; LOOKS.len()];
        for entry in &tally.entries {
            if let Some(look) = WHOLE.matches(&entry.value.to_string()).iter().next() {
                counts[look] += entry.count;
            }
        }
        let is_personal = tally.total > 0 && counts.iter().sum::<u64>() as f64 >= MIN_SHARE * tally.total as f64;
        counts.iter().position_max().filter(|_| is_personal).map(|look| LOOKS[look].0)
    }

    pub(super) fn by_name(table: &str, column: &Column) -> Option<Self> {
        let own = words(&column.name).collect_vec();
        if column.kind == Type::Boolean || own.first().is_some_and(|word| is_among(word, "is has")) {
            return None;
        }
        let is_about = own.last().is_some_and(|word| is_among(word, ABOUT));
        let pairs = own.windows(2).map(<[&str]>::concat).collect_vec();
        let said = own.iter().copied().chain(pairs.iter().map(String::as_str)).filter(|_| !is_about).collect_vec();
        let labels = [Some(&column.name), column.comment.as_ref()].into_iter().flatten().map(|it| it.to_lowercase());
        let labels = labels.filter(|label| !ABOUT_IN_CHINESE.split(' ').any(|end| label.ends_with(end))).collect_vec();
        let named = NAMES.iter().find(|(_, english, chinese)| {
            said.iter().any(|word| is_among(word, english))
                || labels.iter().any(|label| chinese.split(' ').any(|phrase| label.contains(phrase)))
        });
        let is_persons_name = match own[..] {
            ["name" | "nm"] => words(table).any(|word| is_among(word, PEOPLE)),
            [.., whose, "name" | "nm"] => is_among(whose, PEOPLE),
            _ => false,
        };
        named.map(|(personal, ..)| *personal).or(is_persons_name.then_some(Self::Name))
    }
}

/// Whether a part of the text looks personal.
pub(super) fn is_within(text: &str) -> bool {
    static ANYWHERE: LazyLock<Regex> = LazyLock::new(|| {
        let looks = LOOKS.map(|(_, look)| look).join("|");
        Regex::new(&format!("(^|[^0-9])({looks})([^0-9]|$)")).expect("these regexes are valid")
    });
    ANYWHERE.is_match(text)
}

impl fmt::Display for Personal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sensitive => "sensitive",
            Self::IdNumber => "ID numbers",
            Self::BankCard => "bank cards",
            Self::Phone => "phone numbers",
            Self::Email => "email addresses",
            Self::Name => "names",
            Self::Address => "addresses",
            Self::Birthday => "birthdays",
            Self::Secret => "passwords or tokens",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_comments_tell_a_personal_column_from_one_about_it() {
        let judge = |table, name, comment: &str| {
            Personal::by_name(table, &Column { comment: Some(comment.into()), ..Column::new(name, Type::String) })
        };
        assert_eq!(judge("t", "cust_mobile2", ""), Some(Personal::Phone));
        assert_eq!(judge("t", "id_card_no", ""), Some(Personal::IdNumber));
        assert_eq!(judge("t", "c7", "收货地址"), Some(Personal::Address));
        assert_eq!(judge("t", "客户姓名", ""), Some(Personal::Name));
        assert_eq!(judge("dim_customer", "name", ""), Some(Personal::Name));
        for (name, comment) in
            [("name", ""), ("address_id", "地址ID"), ("is_mobile", ""), ("hotel", ""), ("c", "手机品牌")]
        {
            assert_eq!(judge("dim_product", name, comment), None, "{name}");
        }
    }

    #[test]
    fn a_number_inside_a_longer_one_is_not_personal() {
        assert!(is_within("请联系138 0013 8000，谢谢") && is_within("to: li@example.com"));
        assert!(!is_within("order 20240313800138000123"));
    }
}
