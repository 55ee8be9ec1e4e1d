use terrace_sql::{Dialect, Source, Variables};

use super::{check, place_of, read, summary};
use crate::{Folder, extract};

#[track_caller]
fn script(text: &str, expected: &[&str]) {
    check(&[("job.sh", text)], expected);
}

#[test]
fn quotes_and_escapes_are_the_shells() {
    script(
        r#"t=借据; hive -e "select '\$.a', \`x\`, \"q\", '\\d', '^a$' from $t-1""#,
        &[r#"select '$.a', `x`, "q", '\d', '^a$' from 借据-1"#],
    );
    script("hive -e 'select $a'\"b\"$'\\tc' \\\n  --database \\\n ods # it's", &["[ods] select $ab c"]);
    script(
        r#"hive -e "select ${hiveconf:x}, $(date), `date` `id`, $((1 + (2))), $9""#,
        &["select ${hiveconf:x}, ${date()}, ${date()} ${id()}, ${number()}, ${9}"],
    );
}

#[test]
fn values_are_cut_and_changed() {
    script(
        r#"f=a/b/Loan.tar.sql; n=${f##*/}; own=$(basename "$0" .sh); up=$(echo $own | tr a-z A-Z); db=${1:-dwd}
           hive -e "${n%%.*} ${n%.*} ${n,,} ${n:0:2} ${n//./_} $own $up $db $(echo a:b | cut -d: -f2) ${0##*/}""#,
        &["Loan Loan.tar loan.tar.sql Lo Loan_tar_sql job JOB dwd b job.sh"],
    );
}

#[test]
fn an_unknown_value_takes_its_variables_name() {
    let text = "if [ -n \"$1\" ]; then day=$1; else day=`date +%F`; fi\nhive -e \"select 1 from t_$day, $DB.u\"";
    script(text, &["select 1 from t_${day}, ${DB}.u"]);
    assert_eq!(Vec::from_iter(read(&[("job.sh", text)]).variables), ["DB", "day"]);

    let mut variables = Variables::default();
    variables.set("DB", "ods");
    let file = Source::new("job.sh", "hive -e \"select 1 from $DB.$1\"");
    let found = extract(&file, &Folder::default(), &variables, Some(&["loan".to_owned()]));
    assert_eq!(summary(&found), ["select 1 from ods.loan"]);
}

#[test]
fn here_documents_reach_the_engine() {
    script(
        "t=a\nbeeline -u 'jdbc:hive2://h:1/dws;p=x/y@Z' <<END >log 2>&1 &\ncase $t\nEND as x\nEND\n",
        &["[dws] case a END as x"],
    );
    script("cat <<-'E' | spark-sql\n\tselect ${a}\n\tE\nhive <<< 'two'", &["select ${a}", "two"]);
    script("sql=$(cat <<E\nit's (one\nE\n)\nread -r -d '' b <<E\ntwo\nE\nhive -e \"$sql $b\"", &["it's (one two"]);
    script("cat > /tmp/x.sql <<E\none\nE\necho two >> /tmp/x.sql\nhive -f /tmp/x.sql", &["one two"]);
}

#[test]
fn branches_all_count_and_do_not_mix() {
    script(
        "case $1 in\n a|b) s=s1; t=t1;;\n (c) s=s2; t=t2 ;;\n *) t=none; exit 1\nesac\nhive -e \"$s $t\"",
        &["s1 t1", "s2 t2"],
    );
    script(
        "mode=a\nif [[ $mode == a && ( -n $x ) ]]; then q=1; elif x; then q=2; else q=3; fi; hive -e $q",
        &["1", "2", "3"],
    );
    script("[ -z \"$1\" ] && q=1 || q=2; hive -e $q", &["1", "2"]);
    script("db() { if x; then echo a; else echo b; fi; }\nhive -e \"use $(db)\"", &["use a", "use b"]);
}

#[test]
fn each_call_and_round_takes_its_own_arm() {
    script(
        "for t in a b; do if [ $t = a ]; then hive -e \"full $t\"\nelse hive -e \"delta $t\"; fi; done",
        &["full a", "delta b"],
    );
    script("function go {\n case $1 in\n a) hive -e one;;\n b) hive -e two;;\n esac\n}\ngo a", &["one", "two"]);
    script("t=outer; f() { local t=$1; shift; hive -e \"$t $*\"; f; }; f x y z; hive -e $t", &["x y z", "outer"]);
    script("never() { hive -e one; }\nrun() { hive -e \"$1\"; }", &["one"]);
}

#[test]
fn loops_go_over_what_is_known() {
    script(
        "s=(a b # two\n); t=(x y)\nfor ((i=0; i<${#s[@]}; i++)) do hive -e \"${s[i]} ${t[$i]}\"; done",
        &["a x", "b y"],
    );
    script("declare -A m=([a]=x [b]=y)\nfor k in \"${!m[@]}\"; do hive -e \"$k ${m[$k]}\"; done", &["a x", "b y"]);
    script("while IFS=, read s t; do hive -e \"$s $t\"; done <<E\na,x\nb,y\nE\n", &["a x", "b y"]);
    script("for t in t{1..2} $(ls); do hive -e \"a $t\"; done", &["a t1", "a t2", "a ${t}"]);
}

#[test]
fn other_files_are_found_by_the_end_of_their_path() {
    let files = [
        (
            "a/job.sh",
            ". /etc/profile\nsource $(dirname $0)/../env.conf\nhive --database $db -hivevar t=x -f /srv/b/q.hql\nhive -f ../../../gone.sql",
        ),
        ("env.conf", "export db=dws"),
        ("a/q.hql", "wrong"),
        ("b/q.hql", "right"),
    ];
    check(&files, &["[dws] right", "a/job.sh:4: `gone.sql` is not among the project's scripts"]);
    let found = read(&files);
    assert_eq!(found.calls[0].variables.get("t").as_deref(), Some("x"));
    assert_eq!(Vec::from_iter(found.included), ["b/q.hql", "env.conf"]);
    check(
        &[("job.sh", "hive -f $d/q.hql"), ("a/q.hql", ""), ("b/q.hql", "")],
        &["job.sh:1: the file named here could be a/q.hql or b/q.hql"],
    );
    check(&[("job.sh", "sed 's/@T@/loan/g' q.sql | hive"), ("q.sql", "use @T@")], &["use loan"]);
}

#[test]
fn another_script_gets_its_arguments() {
    let long = "while [ $# -gt 0 ]; do case $1 in --from) s=$2; shift 2;; --to) t=$2; shift 2;; *) exit 1;; esac; done\nhive -e \"$s $t\"";
    let short = "while getopts s:t: o; do case $o in s) s=$OPTARG;; t) t=$OPTARG;; esac; done\nhive -e \"$s $t\"";
    check(
        &[("job.sh", "sh long.sh --to x --from a\n./short.sh -s b -t y"), ("long.sh", long), ("short.sh", short)],
        &["a x", "b y"],
    );
}

#[test]
fn wrappers_are_looked_through() {
    script(
        "sudo -u hive nohup /opt/bin/hive -e 1 &\nsu - hive -c \"hive -e 2\"\nssh hive 'hive -e 3'\neval \"hive -e '4'\"",
        &["1", "2", "3", "4"],
    );
    script("run='spark-sql --master yarn'; n=$($run -e 1 | tail -1)", &["1"]);
    script(
        "$HIVE -e 'insert into a select 1 from b'\nrun_sql 'insert into c select 1 from d'",
        &["insert into a select 1 from b", "insert into c select 1 from d"],
    );
    assert_eq!(read(&[("job.sh", "spark-sql -e 1")]).calls[0].dialect, Some(Dialect::Spark));
}

#[test]
fn printed_and_pasted_sql_counts_but_messages_do_not() {
    script(
        "echo start\necho 'insert into a'\necho 'select x from b;'\necho 'insert into a failed'",
        &["insert into a select x from b;"],
    );
    script(
        "q='insert into a select x from b;'\necho \"$q\"\nlog_info \"$q\"\nmysql -e \"$q\"\nsqlplus u/p <<E\n$q\nE\n",
        &[],
    );
    script(
        "sh other.sh\n-- 步骤 it's\nuse d;\ninsert into a\nselect '(' from b;\nhive -e 1",
        &["use d; insert into a select '(' from b;", "1"],
    );
    script("# 取数\nselect (1", &["# 取数 select (1"]);
}

#[test]
fn sql_keeps_its_lines() {
    let text = "#!/bin/sh\na=\"one\n two\"\n\nhive \\\n -e \"$a three \\\n four\"\nx=`hive <<E\n\nfive\nE`";
    let found = read(&[("job.sh", text)]);
    let lines = ["one", "two", "three", "four", "five"].map(|word| place_of(&found, word));
    assert_eq!(lines, ["job.sh:2", "job.sh:3", "job.sh:6", "job.sh:7", "job.sh:10"]);
    assert_eq!(place_of(&read(&[("job.sh", ". q.sh; hive -e \"$q\""), ("q.sh", "\nq=one")]), "one"), "q.sh:2");
}

#[test]
fn a_mistake_costs_only_its_part() {
    script(
        "hive -e 1\nhive -e \"$(make_sql)\"\necho \"open",
        &[
            "1",
            "job.sh:3: the shell finds no closing \" for this",
            "job.sh:2: this SQL is only known when the script runs",
        ],
    );
    let found = summary(&read(&[("job.sh", "hive -e 1\nif true; then\nhive -e 2\n")]));
    assert_eq!(found[..2], ["1", "2"]);
    assert!(found[2].ends_with("this is not valid shell syntax"), "{found:?}");
}

#[test]
fn sql_left_in_a_variable_counts_only_if_the_script_runs_none() {
    script("sql='insert into a'\nsql=\"$sql select x from b\"", &["insert into a select x from b"]);
    script("old='insert into a select x from b'\nhive -e 1", &["1"]);
}

#[test]
fn statements_added_under_conditions_are_read_once() {
    script("q=\nfor t in $(seq 40); do if x; then q=\"$q;\"; fi; done; hive -e $q", &[&";".repeat(40)]);
}

#[test]
fn a_line_of_stars_ends_pasted_sql() {
    script("select 1\n\n**********\nselect 2", &["select 1 ; select 2"]);
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    assert_eq!(place_of(&read(&[("job.sh", "# note\rhive -e one\r")]), "one"), "job.sh:2");
}

#[test]
fn an_option_without_its_sql_is_reported() {
    for text in ["hive -e\n'select 1'", "spark-sql -e --conf a=b 'select 1'"] {
        script(text, &["job.sh:1: no SQL follows the option that takes it"]);
    }
}
