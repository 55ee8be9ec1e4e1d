use super::open;
use crate::template::Naming;
use crate::{Standards, Template};

const DWD: &str = "dwd_{domain}_{name}_{di,df,hi,hf}";
const DWS: &str = "dws_{domain}_{name}_{period}";
const DIM: &str = "dim_{name}[_{df,zip}]";

fn declared() -> Standards {
    let standards = "domains: {trade: {processes: {order: 下单}}, supply_chain: {}}\nmarts: [risk]";
    open(&[("standards/a.yaml", standards)]).standards
}

fn template(text: &str, standards: &Standards) -> Template {
    Template::new(text, Naming::Task, standards).unwrap()
}

#[test]
fn names_fit_or_do_not() {
    let cases = [
        (DWD, "dwd_trade_order_di dwd_supply_chain_a_2_hf", "dwd_trade_di dwd_user_a_di dwd_trade_a dwd_trade__a_di"),
        (
            DWS,
            "dws_trade_a_1d dws_trade_a_30d dws_trade_a_nd dws_trade_a_mtd dws_trade_a_td",
            "dws_trade_a_d dws_trade_a_0d",
        ),
        (DIM, "dim_a dim_a_zip dim_a_b", "dim dim_ dima dim_A dim_门店"),
        ("{mart}_{process}[_a[_b]]", "risk_order risk_order_a risk_order_a_b", "risk_order_b card_order risk_pay"),
        ("/a+|b/", "a aa b", "ab ba"),
        ("/^dwd_/", "dwd_ dwd_A", "a_dwd_"),
    ];
    let standards = declared();
    for (text, fitting, others) in cases {
        let template = template(text, &standards);
        fitting.split(' ').for_each(|name| assert!(template.fits(name), "{name} should fit {text}"));
        others.split(' ').for_each(|name| assert!(!template.fits(name), "{name} should not fit {text}"));
    }
    assert!(template(DWD, &Standards::default()).fits("dwd_user_a_di"));
}

#[test]
fn a_task_may_be_named_for_any_table_that_it_writes() {
    let template = template("load_{table}[_{name}]", &Standards::default());
    let fits = |name| template.fits_task(name, &["a", "dwd_b"]);
    assert_eq!(["load_a", "load_DWD_B_init", "load_c", "dwd_b"].map(fits), [true, true, false, false]);
    assert_eq!(template.nearest("dwd_b", &["a", "dwd_b"]).unwrap(), "load_dwd_b");
}

#[test]
fn the_nearest_name_keeps_what_it_can() {
    let (declared, open) = (declared(), Standards::default());
    let cases: [(_, _, _, &[&str], _); 15] = [
        (DWD, &declared, "dwd_trade_order", &[], "dwd_trade_order_di"),
        (DWD, &declared, "dwd_trade_order", &["df", "hf"], "dwd_trade_order_df"),
        (DWD, &declared, "dwd_trade_order_full", &[], "dwd_trade_order_df"),
        (DWD, &declared, "dwd_trade_order_1d", &[], "dwd_trade_order_di"),
        (DWD, &declared, "dwd_trdae_order_di", &[], "dwd_trade_order_di"),
        (DWD, &declared, "dwd_order_di", &["trade"], "dwd_trade_order_di"),
        (DWD, &declared, "dwd_order_di", &[], "dwd_<domain>_order_di"),
        (DWD, &open, "dwd_order_di", &[], "dwd_<domain>_order_di"),
        (DWS, &declared, "dws_trade_store", &[], "dws_trade_store_1d"),
        (DWS, &declared, "dws_trade_store_30days", &[], "dws_trade_store_30d"),
        (DWS, &declared, "dws_trade_store_di", &[], "dws_trade_store_1d"),
        (DWD, &declared, "dwd_trade_user_id", &[], "dwd_trade_user_id_di"),
        ("ods_{name}_{inc,full}", &open, "ods_order_info", &[], "ods_order_info_inc"),
        (DIM, &open, "store__info_", &[], "dim_store_info"),
        ("{name}", &open, "_pay$amt", &[], "pay_amt"),
    ];
    for (text, standards, name, hints, expected) in cases {
        assert_eq!(template(text, standards).nearest(name, hints).unwrap(), expected, "{name}");
    }
    assert_eq!(template("/a/", &open).nearest("b", &[]), None);
    assert_eq!(template("{name}", &open).nearest("支付金额", &[]), None);
}

#[test]
fn the_nearest_name_always_fits() {
    let mut random = fastrand::Rng::with_seed(4);
    let words = ["dwd", "dim", "trade", "supply", "chain", "order", "di", "full", "7days", "1d", "x", "", "A"];
    for standards in [declared(), Standards::default()] {
        let templates = [DWD, DWS, DIM, "[{mart}_]{process}_{name}"].map(|text| template(text, &standards));
        for _ in 0..300 {
            let name: Vec<&str> = (0..random.usize(1..7)).map(|_| words[random.usize(..words.len())]).collect();
            let template = &templates[random.usize(..templates.len())];
            let nearest = template.nearest(&name.join("_"), &[]).unwrap();
            let filled = nearest
                .replace("<domain>", "trade")
                .replace("<process>", "order")
                .replace("<mart>", "risk")
                .replace(['<', '>'], "");
            assert!(template.fits(&filled), "{name:?} gave {nearest} for {template}");
        }
    }
}
