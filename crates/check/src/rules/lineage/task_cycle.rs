use terrace_lineage::{Cycle, Wait, is_unfilled};
use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::{Findings, Model, Subject};

rule! {
    /// Scheduled tasks wait for each other.
    ///
    /// No order of them is right, and `terrace run` refuses to start. Read from a table further upstream, read the
    /// period before, join the tasks in one script, or mark one `when: manual`. A task does not wait for its own target, or
    /// for a table of which it reads only earlier dates. With no terrace.yaml it is a guess which scripts are scheduled, so
    /// this is a warning.
    ///
    /// 中文：调度任务互相等待，无论怎样排序都不对。请改读更上游的表或上一期的分区，把任务合并为一个脚本，
    /// 或把其中一个标为 `when: manual`。读取自己的目标表、或只读更早的日期，不算等待。
    ///
    /// # Given
    ///
    /// ```sql a.sql
    /// INSERT OVERWRITE TABLE dwd.a PARTITION (dt = '${date}') SELECT id FROM dwd.b WHERE dt = '${date}';
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql b.sql
    /// INSERT OVERWRITE TABLE dwd.b PARTITION (dt = '${date}') SELECT id FROM dwd.a WHERE dt = '${date}';
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql b.sql
    /// INSERT OVERWRITE TABLE dwd.b PARTITION (dt = '${date}') SELECT id FROM dwd.a WHERE dt = '${date-1}';
    /// ```
    TaskCycle("task-cycle", Error)
}

impl Rule for TaskCycle {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let analysis = model.analysis;
        let name = |job: usize| analysis.jobs[job].name.as_str();
        let step = |wait: &Wait| {
            let key = if wait.adds { "task-adds-after" } else { "task-reads-after" };
            message!(key, task = name(wait.job), table = model.table(wait.table), writer = name(wait.writer))
        };
        for Cycle(waits) in analysis.cycles(&model.survey.project) {
            let [own, others @ ..] = &waits[..] else { continue };
            // The table that the last task of the cycle waits for is one that this task writes.
            let subject = Subject::of(model.table(others.last().unwrap_or(own).table)).and(model.table(own.table));
            let finding =
                findings.add(&own.span, subject, message!("task-cycle", count = waits.len(), wait = step(own)));
            others.iter().take(MAX_SHOWN).for_each(|wait| _ = finding.also(&wait.span, step(wait)));
            let is_named = waits.iter().all(|wait| !is_unfilled(analysis.name(wait.table)));
            finding.help(message!("task-cycle-help")).is_guess(!model.survey.is_configured || !is_named);
        }
    }
}

/// Of the other tasks in a cycle.
const MAX_SHOWN: usize = 5;
