use super::{check, place_of, read, summary};
use crate::tools::jdbc;

pub const SQOOP: &str = r#"password=hunter2
c="sqoop import --connect jdbc:mysql://etl:hunter2@h:3306/core?password=hunter2 --password $password"
$c --table loan --hive-import --hive-table ods.loan --target-dir /tmp/x
$c --query 'select 1 from card where $CONDITIONS' --target-dir s3a://key:hunter2@lake/card/dt=$1
sqoop export --connect jdbc:oracle:thin:etl/hunter2@h:1521:rpt --table=KPI --hcatalog-database ads --hcatalog-table kpi
sqoop-export --connect "$URL" --table a --export-dir /w/ads.db/a
sqoop import --password hunter2 --table lost
beeline -p hunter2 -e "set x=$password"
"#;

pub const DATAX: &str = r#"{"job": {"setting": {"speed": {"channel": ${n}}}, "content": [{
  "reader": {"name": "mysqlreader", "parameter": {"password": "hunter2", "connection": [
    {"table": ["`${t}`"], "jdbcUrl": ["jdbc:mysql://h/core?password=hunter2"]},
    {"querySql": ["select 1 from 卡"], "jdbcUrl": ["jdbc:sqlserver://h;password=hunter2;databaseName=crm"]}]}},
  "writer": {"name": "hdfswriter", "parameter": {"path": "/w/ods.db/$t"}}}]}}"#;

pub const JOB: &str = r#"<?xml version="1.0" encoding="GBK"?>
<job><parameters><parameter><name>DB</name><default_value>dws</default_value></parameter></parameters>
<connection><name>仓库</name><type>HIVE2</type><database>ods</database><password>hunter2</password></connection>
<connection><name>log</name><type>MYSQL</type><database>ops</database></connection>
<entries>
<entry><name>load</name><type>SQL</type><connection>仓库</connection><sql>one &#x24;{DB}.${T}&#xd;&#xa;two &lt; ${DAY}
three</sql></entry>
<entry><name>set</name><type>SET_VARIABLES</type><fields><field><variable_name>T</variable_name><variable_value>loan</variable_value></field></fields></entry>
<entry><name>log</name><type>SQL</type><connection>LOG</connection><sql>other</sql></entry>
<entry><name>sh</name><type>SHELL</type><insertScript>Y</insertScript><script><![CDATA[beeline -p hunter2 -e "four ${T}"]]></script></entry>
<entry><name>start</name><type>SPECIAL</type><start>Y</start></entry>
</entries><hops><hop><from>start</from><to>set</to></hop><hop><from>set</from><to>load</to></hop></hops></job>"#;

pub const TRANSFORMATION: &str = r#"<transformation>
<connection><name>c</name><type>ORACLE</type><database>core</database><password>hunter2</password></connection>
<order><hop><from>in</from><to>look</to></hop><hop><from>look</from><to>out</to></hop>
<hop><from>off</from><to>out</to><enabled>N</enabled></hop></order>
<step><name>in</name><type>TableInput</type><connection>c</connection><sql>select 1 from a</sql></step>
<step><name>off</name><type>TableInput</type><connection>c</connection><sql>select 1 from b</sql></step>
<step><name>look</name><type>DBLookup</type><connection>c</connection><lookup><schema/><table>code</table></lookup></step>
<step><name>out</name><type>InsertUpdate</type><connection>c</connection><lookup><schema>ods</schema><table>t</table></lookup></step>
</transformation>"#;

#[test]
fn sqoop_links_tables() {
    check(
        &[("job.sh", SQOOP)],
        &[
            "set x=${password}",
            "core.loan -> ods.loan",
            "[core] select 1 from card where 1=1 -> s3a://lake/card/dt=${1}",
            "ads.kpi -> rpt.kpi",
            "/w/ads.db/a -> ${url}.a",
            "job.sh:7: the table that this `sqoop import` writes is only known when the script runs",
        ],
    );
}

#[test]
fn datax_links_tables_and_takes_parameters() {
    check(&[("job.json", DATAX)], &["core.${t} + [crm] select 1 from 卡 -> /w/ods.db/${t}"]);
    let files = [("job.sh", "python $DATAX/bin/datax.py -p\"-Dt=loan -Dn=1\" job.json"), ("job.json", DATAX)];
    check(&files, &["core.loan + [crm] select 1 from 卡 -> /w/ods.db/loan"]);
    check(&[("other.json", r#"{"reader": 1, "writer": "#)], &[]);
}

#[test]
fn a_kettle_job_runs_its_warehouse_entries() {
    check(&[("job.kjb", JOB)], &["[ods] one dws.loan two < ${DAY} three", "four loan"]);
    let found = read(&[("job.kjb", JOB)]);
    assert_eq!(["two", "three", "four"].map(|word| place_of(&found, word)), ["job.kjb:6", "job.kjb:7", "job.kjb:10"]);
}

#[test]
fn a_kettle_transformation_follows_enabled_hops() {
    check(&[("t.ktr", TRANSFORMATION)], &["core.code + [core] select 1 from a -> ods.t"]);
}

#[test]
fn passwords_reach_no_output() {
    let (xml, json) = (JOB.replace("hunter2", "&hunter2;"), DATAX.replace("\"hunter2\"", "hunter2"));
    let files = [
        ("a.sh", SQOOP),
        ("a.json", DATAX),
        ("a.kjb", JOB),
        ("a.ktr", TRANSFORMATION),
        ("b.kjb", &xml),
        ("b.json", &json),
    ];
    for file in files {
        let found = read(&[file]);
        let shown: Vec<_> = found.problems.iter().map(ToString::to_string).chain(summary(&found)).collect();
        assert!(!shown.is_empty() && !format!("{shown:?} {found:?}").contains("hunter2"), "{shown:?}");
    }
    for url in
        ["jdbc:mysql://etl:a/hunter2;b@h/core", "jdbc:mysql://h?password=a/hunter2", "jdbc:oracle:thin:etl/hunter2"]
    {
        assert_eq!(jdbc::session(url).database, None, "{url}");
    }
}
