use terrace_lineage::ProblemKind;
use terrace_messages::{Message, message};
use terrace_sql::{Diagnostic, Span};

use crate::rule::{Rule, rule};
use crate::{Findings, Model, Subject};

rule! {
    /// Finds a statement that Terrace cannot parse, and so cannot check.
    ///
    /// It may have a mistake, or use syntax that Terrace does not know. What it may define counts as unknown, so it
    /// causes no errors elsewhere. Correct it, name the project's `dialect`, or give its variables values.
    ///
    /// 中文：查找 Terrace 无法解析、因而无法检查的语句。它可能写错了，也可能用了 Terrace 不认识的语法。
    /// 它可能定义的表按“未知”处理，不会在别处引起错误。请改正语句、设置 `dialect`，或给它的变量赋值。
    ///
    /// # Reported
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_city SELECT city FROM dim.dim_member GROUP city;
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_city SELECT city FROM dim.dim_member GROUP BY city;
    /// ```
    NotUnderstood("not-understood", Warning)
}

impl Rule for NotUnderstood {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (statement, _) in super::unparsed(model).filter(|(_, flaw)| flaw.is_none()) {
            let place = statement.refusal.error.span.as_ref().unwrap_or(&statement.span);
            let way_out = match statement.has_unknown_variable {
                true => message!("not-understood-variable-help"),
                false => message!("not-understood-help"),
            };
            add(findings, place, super::subject(statement), &statement.refusal.error, way_out);
        }
        // A part of a script from which no SQL could be taken. What the survey could not read is told apart.
        for problem in model.lineage.problems.iter().filter(|problem| problem.kind == ProblemKind::Unreadable) {
            if let Some(place) = &problem.diagnostic.span
                && !model.survey.problems.contains(&problem.diagnostic)
            {
                add(findings, place, Subject::of("script"), &problem.diagnostic, message!("not-understood-help"));
            }
        }
    }
}

fn add(findings: &mut Findings, place: &Span, subject: Subject, error: &Diagnostic, way_out: Message) {
    let way_out = error.help.as_ref().map_or(way_out, Message::verbatim);
    findings.add(place, subject, message!("not-understood", cause = &error.message)).help(way_out);
}
