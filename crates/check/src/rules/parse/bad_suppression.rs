use terrace_messages::message;

use crate::adoption::allow::Allowance;
use crate::rule::{Rule, rule};
use crate::{Findings, Manual, Model, Subject};

rule! {
    /// Finds an `allow` comment that has no reason, names no rule, or has nothing to silence.
    ///
    /// A comment with no reason or no rule silences nothing. One with nothing to silence would hide the next real
    /// finding, so remove it. A comment for a rule that is off, or for a breaking rule without `--base`, is left alone.
    ///
    /// 中文：查找没有理由、没有写规则名，或没有可忽略问题的 `allow` 注释。没有理由或规则名的注释不起作用；
    /// 多余的注释会掩盖以后真正的问题，应当删除。针对已关闭规则的注释，以及未用 `--base` 时针对破坏性变更规则的注释，不会被报告。
    ///
    /// # Reported
    /// ```sql
    /// -- terrace: allow insert-not-idempotent
    /// INSERT INTO ads.ads_run_log SELECT current_timestamp();
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// -- terrace: allow insert-not-idempotent: each run leaves a row
    /// INSERT INTO ads.ads_run_log SELECT current_timestamp();
    /// ```
    BadSuppression("bad-suppression", Warning)
}

impl Rule for BadSuppression {
    /// Its findings depend on those of all other rules, so they come from [`Self::judge`], afterwards.
    fn check(&self, _: &Model, _: &mut Findings) {}
}

impl BadSuppression {
    /// `is_idle` says whether a rule ran, and the comment silenced none of its findings.
    pub(crate) fn judge(comment: &Allowance, is_idle: impl Fn(&Manual) -> bool, findings: &mut Findings) {
        let mut add = |fault: &str, rules: &[String], cause, way_out| {
            findings.add(&comment.span, Subject::of(fault).and_all(rules), cause).help(way_out);
        };
        if comment.rules.is_empty() {
            return add("no-rule", &[], message!("allow-no-rule"), message!("allow-form"));
        }
        if comment.reason.is_empty() {
            return add("no-reason", &comment.rules, message!("allow-no-reason"), message!("allow-form"));
        }
        for name in &comment.rules {
            let rule = std::slice::from_ref(name);
            match Manual::find(name) {
                None => add("no-rule", rule, message!("no-such-rule", rule = name), Manual::suggestion(name)),
                Some(manual) if is_idle(manual) => {
                    add("idle", rule, message!("allow-idle", rule = name), message!("allow-idle-help"));
                }
                Some(_) => {}
            }
        }
    }
}
