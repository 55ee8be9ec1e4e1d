use itertools::Itertools;
use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::{Findings, Model, Subject};

rule! {
    /// Two scheduled tasks overwrite the same static partition, or the same table with no partitions.
    ///
    /// Whichever runs last wipes out the other's rows, and `terrace run` refuses to start. Give each its own partition
    /// value, make one an `INSERT INTO`, or mark one `when: manual`. It is a warning where it is a guess: with no
    /// terrace.yaml, or if the table or partition has a variable with no value.
    ///
    /// 中文：两个调度任务覆盖同一个静态分区或同一张非分区表，后运行的会抹掉先运行的结果。
    /// 请给它们各自的分区值，把其中一个改为 INSERT INTO，或标为 `when: manual`。
    ///
    /// # Given
    ///
    /// ```sql web.sql
    /// INSERT OVERWRITE TABLE dwd.visit PARTITION (dt = '${date}', site = 'web') SELECT id FROM ods.web;
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql app.sql
    /// INSERT OVERWRITE TABLE dwd.visit PARTITION (dt = '${date}', site = 'web') SELECT id FROM ods.app;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql app.sql
    /// INSERT OVERWRITE TABLE dwd.visit PARTITION (dt = '${date}', site = 'app') SELECT id FROM ods.app;
    /// ```
    TwoWriters("two-writers", Error)
}

impl Rule for TwoWriters {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for clash in model.analysis.clashes(&model.survey.project) {
            let (table, (other, other_span)) = (model.table(clash.table), &clash.other);
            let partition = clash.partition.iter().map(|(column, value)| format!("{column}={value}")).join("/");
            let key = if partition.is_empty() { "two-writers" } else { "two-writers-partition" };
            let message =
                message!(key, table = &table, partition = partition, other = &model.analysis.jobs[*other].name);
            findings
                .add(&clash.span, Subject::of(table), message)
                .also(other_span, message!("two-writers-other"))
                .help(message!("two-writers-help"))
                .is_guess(!model.survey.is_configured || clash.has_unknown_variable);
        }
    }
}
