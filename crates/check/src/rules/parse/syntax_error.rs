use terrace_messages::message;
use terrace_sql::Flaw;

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a quote or bracket with no partner, or a comma just before `FROM`.
    ///
    /// The statement will fail when it is run. Nothing is reported here for a statement that uses a variable with no
    /// known value, since the value may hold what seems to be missing.
    ///
    /// 中文：查找没有配对的引号或括号，以及紧挨在 `FROM` 之前的逗号。这样的语句运行时必然失败。
    /// 语句若用到取值未知的变量则不在此报告，因为缺少的部分可能就在变量里。
    ///
    /// # Reported
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_city SELECT city, count(*), FROM dim.dim_member GROUP BY city;
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_city SELECT city, count(*) FROM dim.dim_member GROUP BY city;
    /// ```
    SyntaxError("syntax-error", Error)
}

impl Rule for SyntaxError {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (statement, flaw) in super::unparsed(model) {
            let Some((flaw, place)) = flaw else { continue };
            let name = match flaw {
                Flaw::UnclosedQuote => "unclosed-quote",
                Flaw::UnclosedBracket => "unclosed-bracket",
                Flaw::UnopenedBracket => "unopened-bracket",
                Flaw::CommaBeforeFrom => "comma-before-from",
            };
            findings
                .add(&place, super::subject(statement).and(name), message!(name))
                .help(message!(format!("{name}-help")));
        }
    }
}
