use super::{check, place_of, read};

#[track_caller]
fn program(text: &str, expected: &[&str]) {
    check(&[("job.py", text)], expected);
}

#[test]
fn strings_are_filled_in_every_way() {
    program(
        r#"
DB, day = "借据", sys.argv[1]
spark.sql(f"a {DB} {day} {{6}} {args.table} {f(1)}" r' \d')
spark.sql("b %s %s 5%%" % (DB, day))
spark.sql("c %(x)s" % {"x": DB})
spark.sql("d {} {x} {0} {DB}".format("p", x=day, **locals()))
q = "e " + DB + \
    " " + str(day)
q += ",".join([f"t{n:02d}" for n in range(1, 3)]).replace("t", "u")
spark.sql(Template(q + " $k").substitute(k="v"))
"#,
        &[
            r"a 借据 ${day} {6} ${table} ${value()} \d ; b 借据 ${day} 5% ; c 借据 ; d p ${x} p 借据 ; e 借据 ${day}u01,u02 v",
        ],
    );
}

#[test]
fn functions_classes_loops_and_branches_are_followed() {
    program(
        r#"
def name(t, db="ods"):
    return db + "." + t
class Job:
    db = "dws"
    def __init__(self, t): self.t = t
    def run(self): self.spark.sql(f"b {self.db}.{self.t}")
def never(x): spark.sql(f"d {x}")
for s, t in {"a": "x", "b": "y"}.items():
    if s == "a":
        spark.sql(f"full {name(s)} {t}")
    else:
        spark.sql(f"delta {name(s, db='z')} {t}")
Job("loan").run()
if flag: s, t = "s1", "t1"
else: s, t = "s2", "t2"
try:
    spark.sql(f"c {s} {t}")
except Exception, e:
    print "insert into a select x from b"
"#,
        &["full ods.a x ; delta z.b y ; b dws.loan ; c s1 t1 ; c s2 t2 ; d ${x}"],
    );
}

#[test]
fn frames_stand_for_their_queries() {
    program(
        "df = spark.sql('select a from s;')\ndf.cache().createOrReplaceTempView('v')\nspark.table('v').write.mode('overwrite').insertInto('t')",
        &["create or replace temporary view v as select a from s ; insert into table t select * from v"],
    );
    program(
        "spark.table('a').join(spark.table('b'), 'id').write.saveAsTable('d.t')",
        &[
            "select * from a ; select * from b -> d.t",
            "job.py:1: the columns of a DataFrame are not followed through its methods",
        ],
    );
}

#[test]
fn only_the_warehouses_cursors_and_commands_count() {
    program(
        r#"
import pymysql, subprocess
from pyhive import hive
"""insert into a select x from b"""
with hive.connect(host="h", database="ods").cursor() as c:
    c.execute("one")
pymysql.connect().cursor().execute("insert into a select x from b")
logger.info("insert into a select x from b")
error = RuntimeError("insert into a select x from b")
os.system("hive -e '%s'" % "two")
subprocess.run(["hive", "-e", "it's three"])
"#,
        &["two", "it's three", "[ods] one"],
    );
}

#[test]
fn modules_and_sql_files_of_the_folder_are_read() {
    let text = "from lib.names import DB\nwith open('sql/q.sql') as f:\n    spark.sql(f.read().format(db=DB))";
    let files = [("job.py", text), ("lib/names.py", "DB = 'dws'"), ("sql/q.sql", "\nuse {db}")];
    check(&files, &["use dws"]);
    assert_eq!(place_of(&read(&files), "use"), "sql/q.sql:2");
    assert!(read(&files).included.contains("sql/q.sql"));
}

#[test]
fn airflow_operators_are_rendered() {
    let dag = r#"
HiveOperator(task_id="a", hql="q.hql", schema="dws", params={"t": "loan"})
MySqlOperator(task_id="b", sql="insert into a select x from b")
BashOperator(task_id="c", bash_command="hive -e 'two {{ ds }}'")
"#;
    check(&[("dag.py", dag), ("q.hql", "one {{ params.t }}")], &["[dws] one loan", "two ${ds}"]);
}

#[test]
fn every_arm_and_round_of_a_template_counts() {
    let template = "{# it's #}{% set db = 'ods' %}\n{% for t in ['a', 'b'] -%}\n{{ db }}.{{ t }}{% if not loop.last %} +{% endif %}{% endfor %}\n\
                    {% if x %}one{% else %}two{% endif %} {{ macros.ds_add(ds, -1) }} '{{1,2}}'";
    check(
        &[("q.sql", template)],
        &["ods.a + ods.b one ${template()} '{{1,2}}'", "ods.a + ods.b two ${template()} '{{1,2}}'"],
    );
    assert_eq!(place_of(&read(&[("q.sql", template)]), "two"), "q.sql:4");
}

#[test]
fn sql_keeps_its_lines() {
    let found = read(&[("job.py", "q = '''\none\\ntwo \\\nthree {}\nfour'''\n\nspark.sql(q.format('x\\ny'))")]);
    assert_eq!(
        ["one", "two", "three", "four"].map(|word| place_of(&found, word)),
        ["job.py:2", "job.py:2", "job.py:3", "job.py:4"]
    );
}

#[test]
fn statements_of_one_session_keep_their_own_files() {
    let program = "spark.sql('create temporary view a_view_with_a_long_name as select 1')
for sql in open('steps.sql').read().split(';'):
    spark.sql(sql)
spark.sql('drop table last')";
    let found = super::read(&[("job.py", program), ("steps.sql", "use db;\n\ninsert into middle select 2")]);
    let places = ["temporary", "middle", "last"].map(|word| super::place_of(&found, word));
    assert_eq!(places, ["job.py:1", "steps.sql:3", "job.py:4"]);
    assert_eq!(found.calls.len(), 1);
}
