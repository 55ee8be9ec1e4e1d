use terrace_messages::message;

use super::reads::reads;
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a statement that reads a layer below its target's that the target's layer does not list under `reads`.
    ///
    /// A report that reads raw data repeats the cleaning done in the layers between, and soon disagrees with the
    /// reports that use them. Read a table of a layer between, or build one. To read a scratch table is to read what
    /// filled it.
    ///
    /// 中文：查找读取了更低的分层、而该分层不在目标分层 `reads` 中的语句（跨层引用）。报表直接读贴源数据，就要重做中间层的
    /// 清洗，口径很快会与其他报表不一致。请改读中间层的表，没有就先建一张。读临时表等同于读它的来源表。
    ///
    /// # Reported
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_store_rank SELECT store_id FROM ods.ods_order_di;
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_store_rank SELECT store_id FROM dws.dws_trade_store_1d;
    /// ```
    SkipsLayer("skips-layer", Warning)
}

impl Rule for SkipsLayer {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for read in reads(model).iter().filter(|it| !it.is_allowed() && it.source.height < it.target.height) {
            read.report(message!("skips-layer"), findings).help(message!("skips-layer-help", layers = read.readable()));
        }
    }
}
