use terrace_messages::message;

use super::reads::reads;
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a statement that reads a layer above its target's, unless the target's layer lists it under `reads`.
    ///
    /// Higher layers are built from lower ones, so such a read gets yesterday's rows or makes tasks wait for each
    /// other. Read what the higher table is built from, or move the target up. To read a scratch table is to read what
    /// filled it. In a Sqoop, DataX or Kettle transfer one table is in another system, so there it is only a warning.
    ///
    /// 中文：查找读取了比目标表更高的分层、且该分层不在 `reads` 中的语句（反向依赖）。上层由下层加工而来，这样读到的是前一天
    /// 的数据，或者造成任务互相等待。请改读上层表的来源表，或把目标表移到更高的分层。读临时表等同于读它的来源表。Sqoop、
    /// DataX 和 Kettle 的同步任务有一端在其他系统中，因此只给出警告。
    ///
    /// # Reported
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.dwd_trade_order_di SELECT store_id FROM ads.ads_store_rank;
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.dwd_trade_order_di SELECT store_id FROM ods.ods_order_di;
    /// ```
    ReadsHigherLayer("reads-higher-layer", Error)
}

impl Rule for ReadsHigherLayer {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for read in reads(model).iter().filter(|it| !it.is_allowed() && it.source.height > it.target.height) {
            let way_out = message!("reads-higher-layer-help", layers = read.readable());
            read.report(message!("reads-higher-layer"), findings).help(way_out);
        }
    }
}
