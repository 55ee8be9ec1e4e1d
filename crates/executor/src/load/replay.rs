//! When history may be rewound: only on request, and only if it can be built again.

use terrace_catalog::BatchDate;

use super::Loading;
use crate::Result;
use crate::history::{EDITED, History};

impl Loading<'_> {
    pub(super) fn require_replay(self, history: &History, replay: bool) -> Result<()> {
        match history.latest() {
            Some(latest) if self.date < latest && !replay => Err(self.stop(
                format!("{} is loaded up to {latest}, and {} is earlier", self.table.name, self.date),
                format!("add --replay to rewind it to {} and rerun every later date", self.date),
            )),
            _ => Ok(()),
        }
    }

    pub(super) async fn require_inputs(self, dates: &[BatchDate]) -> Result<()> {
        for &date in dates.iter().filter(|_| dates.len() > 1) {
            if let Some(cause) = self.missing_input(date).await? {
                let name = &self.table.name;
                return Err(self.stop(
                    format!("nothing was rewound, because the input of {date} is not there: {cause}"),
                    format!(
                        "bring it back; or choose a version with `terrace restore {name}` and run the dates after it"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// A batch of changes does not repeat what was put in by hand, so undoing its date would lose that.
    pub(super) fn refuse_to_undo_edits(self, history: &History) -> Result<()> {
        let name = &self.table.name;
        if history.checked != EDITED {
            return Ok(());
        }
        Err(self.stop(
            format!("{name} was changed by hand after {} was loaded, and a rerun would undo that", self.date),
            format!("if that is what you want, first go back to before that date with `terrace restore {name}`"),
        ))
    }

    /// The first date that was due since `latest`, and is not the one being loaded.
    pub(super) fn skipped_since(self, latest: Option<BatchDate>) -> Option<BatchDate> {
        latest?.plus(1).through(self.date.plus(-1)).find(|date| self.table.when.is_due(*date))
    }
}
