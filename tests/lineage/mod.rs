//! `terrace lineage`, in folders as teams keep them.

mod folders;
mod formats;
mod questions;

use crate::support::{Outcome, Project};

/// Three layers, with SQL in a shell script and no terrace.yaml.
fn shop() -> Project {
    let shop = Project::bare();
    shop.write(
        "ddl.sql",
        "create table ods.orders (id bigint, price double comment '单价', quantity int, status string) comment '订单';
         create table dwd.sales (id bigint, amount double, note string);
         create table ads.total (amount double);",
    );
    shop.write(
        "etl/sales.hql",
        "insert overwrite table dwd.sales\nselect id,\nprice * quantity, 'x'\nfrom ods.orders\nwhere status = 'paid';",
    );
    shop.write(
        "bin/total.sh",
        "#!/bin/sh\nhive -e \"insert overwrite table ads.total select sum(amount) from dwd.sales\"\n",
    );
    shop
}

/// Each as `source|target`.
#[track_caller]
fn edges(outcome: &Outcome, list: &str) -> Vec<String> {
    outcome.fields(list, &["source", "target"])
}
