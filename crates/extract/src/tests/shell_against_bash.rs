//! Generated scripts give the SQL that real Bash and GNU date hand to a stand-in `hive`.

use std::process::Command;

use chrono::TimeZone;
use fastrand::Rng;
use terrace_sql::{Source, Variables};

use crate::{Folder, Launch, rehearse};

/// `hive` records its SQL on descriptor 3. `date` is the real one, told what the present is.
const STAND_INS: &str = r#"
hive() { case $1 in -e) printf '%s\n' "$2" ;; -f) cat "$2" ;; *) cat ;; esac >&3; echo '#' >&3; }
date() {
  if [[ $2 =~ [0-9]{4} ]]; then command date "$@"; else command date -d "2024-03-01 $2" "${@:3}"; fi
}
"#;

const START: &str = r#"a=ods; b=''; n=3; d=$2; list=(x "y z" w); declare -A of=([k]=v [ods]=o)
show() { local a=$1; b="$b+"; hive -e "select '$a', $#, '$*'"; return ${2:-0}; }
upper() { echo "$1" | tr a-z A-Z; }
. ./lib.sh
"#;
const LIBRARY: &str = "lib=\"from $a\"\nrun() { hive -e \"$@\"; }\n";
const SQL_FILE: &str = "select '${hivevar:x}', '$a';\n";

const VALUES: [&str; 44] = [
    "$a",
    "${a}_x",
    "$b",
    "$1",
    "$3",
    "$#",
    "$?",
    "$n",
    "$d",
    "$lib",
    "${b:-none}",
    "${3-unset}",
    "${b-unset}",
    "${3:-'q'}",
    "${a:+set}",
    "${#a}",
    "${a^^}",
    "${d//-/}",
    "${d:0:4}",
    "${d: -2}",
    "${d%-*}",
    "${d##*-}",
    "${list[1]}",
    "${list[n%3]}",
    "${list[-1]}",
    "${#list[@]}",
    "${list[*]}",
    "${of[k]}",
    "$((n * 2 + 1))",
    "$((n++))",
    "$((n > 3 ? n / 2 : -n % 2))",
    "$((10#${d:5:2} - 1))",
    "$(upper \"$a\")",
    "`echo $a   $n`",
    "$(expr $n + 1)",
    "$(echo $d | cut -d- -f2)",
    "$(echo $d | cut -c1-7)",
    "$(echo $d | tr -d -)",
    "$(echo $d | sed 's/-/./g')",
    "$(printf '%s_%02d' \"$a\" 7)",
    "$(basename /x/y.sql .sql)",
    "\\${hiveconf:x}",
    "\\$.k \\`c\\` \\\\d",
    "中文",
];

const TESTS: [&str; 22] = [
    "[ -n \"$b\" ]",
    "[ ! -n \"$3\" ]",
    "[ -z $b ]",
    "[ -n $3 ]",
    "[ $3 = x ]",
    "[ \"$1\" == all ]",
    "[ $n -gt 3 ]",
    "[ $? -ne 0 ]",
    "[ $# -eq 2 -a \"$a\" != ods ]",
    "[ $n -lt 4 -o -z \"$a\" ]",
    "[[ $a == o* ]]",
    "[[ $a == \"o*\" ]]",
    "[[ $n -ge 4 && ( $1 == all || -z $b ) ]]",
    "[[ $d > 2024-01-31 ]]",
    "[[ $d =~ ^[0-9]{4}-0[12] ]]",
    "((n % 2))",
    "! [ $1 = all ]",
    "test -f load.sql",
    "show t 1",
    "date -d 2023-02-29 +%F >/dev/null 2>&1",
    "true",
    "false",
];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn date(random: &mut Rng) -> String {
    let day = pick(random, &["", "$d", "${d//-/}", "2024/1/31", "2023-12-31", "20240229"]);
    let (count, unit) =
        (random.u8(..40), pick(random, &["day", " days", " month", " year", " week", " hours", " min"]));
    let given = match random.u8(..7) {
        0 => format!("{day} -{count}{unit}"),
        1 => format!("{day}+{count}{unit}"),
        2 => format!("{count}{unit} ago {day}"),
        3 => format!("{day} - {count}{unit} +1 day"),
        4 => format!("{day} {}", pick(random, &["yesterday", "last month", "next day", "last-day", "tomorrow"])),
        5 => format!("$d 13:05:09 {count}{unit}"),
        _ => format!("$d 07 -{count}{unit}"),
    };
    let format = pick(random, &["%F", "%Y%m%d", "%Y-%m-01", "%F %T", "%u %w %j %-d %y", "%s", "%G-%V"]);
    format!("$(date -d \"{given}\" '+{format}')")
}

fn value(random: &mut Rng) -> String {
    if random.u8(..4) == 0 { date(random) } else { pick(random, &VALUES).to_owned() }
}

fn block(random: &mut Rng, depth: u8) -> String {
    (0..random.u8(1..4)).map(|_| statement(random, depth) + "\n").collect()
}

fn statement(random: &mut Rng, depth: u8) -> String {
    let (one, other, test) = (value(random), value(random), pick(random, &TESTS));
    let kind = random.u8(..if depth < 3 { 25 } else { 13 });
    let mut inner = || block(random, depth + 1);
    match kind {
        0 | 1 => format!("hive -e \"select '{one}', '{other}'\""),
        2 => format!("hive <<EOF\nselect \"{}\";\nEOF", one.replace("'q'", "q")),
        3 => format!("hive <<-'EOF'\n\tselect {one}\n\tEOF"),
        4 => format!("a=\"{}\"", other.replace('\\', "").replace("`c`", "").replace("${hiveconf:x}", "")),
        5 => format!("b+=\"{one}\""),
        6 => format!("show \"{one}\""),
        7 => format!("{test} && run \"select '{one}'\" || n=$((n + 1))"),
        8 => "hive -f load.sql".to_owned(),
        9 => format!("echo \"select '{one}'\" | hive"),
        10 => format!("echo \"select '{one}';\" > own.sql; echo 'select 2' >> own.sql; hive -f own.sql"),
        11 => "let n+=1".to_owned(),
        12 => format!("{test} && {{ hive -e \"select 'last'\"; [ $n -gt 4 ] && exit 0; }}"),
        13 | 14 => format!("if {test}; then\n{}elif [ $n -eq 4 ]; then\n{}else\n{}fi", inner(), inner(), inner()),
        15 => format!("case $1 in\n all|\"a*\")\n{};;\n d[a-w]?)\n{};;\n *)\n{};;\nesac", inner(), inner(), inner()),
        16 => format!("for a in \"${{list[@]}}\" t_{{1,2}}; do\n{test} && continue\n{}done", inner()),
        17 => format!("for a in $(seq 1 2) {{08..09}}; do\n{}{test} && break\ndone", inner()),
        18 => format!("for ((i{depth} = 0; i{depth} < 2; i{depth}++)); do\n{}done", inner()),
        19 => format!(
            "e{depth}=$d\nuntil [[ $e{depth} > $(date -d \"$d 1 day\" +%F) ]]; do\n{}e{depth}=$(date -d \"$e{depth} +1 day\" +%F)\ndone",
            inner()
        ),
        20 => format!("(\n{})", inner()),
        21 => format!("printf 'p,1\\nq, 2\\nr' | while IFS=, read -r a b; do\n{}done", inner()),
        22 => format!("f{depth}() {{\n{}{test} && return 3\n}}\nf{depth} \"$a\" \"$d\"", inner()),
        23 => format!("{{\n{}}} > /dev/null &\nwait", inner()),
        _ => format!("while read a; do\n{}done <<< \"one two\"", inner()),
    }
}

#[test]
fn generated_scripts_give_the_sql_that_bash_gives() {
    let is_gnu = Command::new("date").arg("--version").output().is_ok_and(|it| it.stdout.starts_with(b"date (GNU"));
    if !is_gnu {
        return eprintln!("skipped: it needs GNU date");
    }
    let folder = tempfile::tempdir().unwrap();
    let files = [("lib.sh", LIBRARY), ("load.sql", SQL_FILE)];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let project = Folder::new(files.map(|(name, text)| Source::new(name, text)));
    let scripts = std::env::var("TERRACE_TEST_SCRIPTS").map_or(150, |count| count.parse().unwrap());
    let mut calls = 0;
    for seed in 0..scripts {
        let random = &mut Rng::with_seed(seed);
        let script = format!("{START}{}{}", block(random, 0), block(random, 1));
        let args = [pick(random, &["all", "dwd", "a*"]), pick(random, &["2024-03-31", "2024-01-01", "2023-02-28"])];
        let mut bash = Command::new("bash");
        bash.args(["-f", "-c", &format!("exec 3>&1 >/dev/null\n{STAND_INS}{script}"), "job.sh"]).args(args);
        let bash = bash.current_dir(&folder).env("TZ", "CST-8").env("LC_ALL", "C.UTF-8").output().unwrap();
        let expected = String::from_utf8(bash.stdout).unwrap();
        let expected: Vec<_> = expected.split_terminator("\n#\n").map(str::trim_end).collect();

        let now = chrono_tz::Etc::GMTMinus8.with_ymd_and_hms(2024, 3, 1, 0, 0, 0).unwrap();
        let launch = Launch { root: "/project".to_owned(), args: args.map(str::to_owned).to_vec(), now };
        let found = rehearse(&Source::new("job.sh", &*script), &project, &Variables::default(), &launch);
        let problems: Vec<_> = found.problems.iter().map(ToString::to_string).collect();
        assert_eq!(problems, [""; 0], "seed {seed}, {args:?}:\n{script}");
        let given: Vec<_> = found.calls.iter().map(|call| call.text().trim_end().to_owned()).collect();
        assert_eq!(given, expected, "seed {seed}, {args:?}:\n{script}");
        calls += given.len() as u64;
    }
    assert!(calls > 2 * scripts, "only {calls} calls");
}
