use super::tools::{DATAX, JOB, SQOOP, TRANSFORMATION};
use super::{read, summary};

#[track_caller]
fn refused(path: &str, text: &str, cause: &str) {
    let found = read(&[(path, text)]);
    assert!(found.problems.iter().any(|problem| problem.message.contains(cause)), "{:?}", found.problems.first());
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, close: &str| format!("{}x{}", open.repeat(2000), close.repeat(2000));
    for (open, close) in
        [("$(a ", ")"), ("\"${a:-", "}\""), ("( a; ", " )"), ("if a; then ", "; fi"), ("a=(", ")"), ("$(cat <<E\n", "")]
    {
        let found = read(&[("a.sh", &nest(open, close))]);
        assert!(!found.problems.is_empty(), "{open}");
    }
    refused("a.sh", &"sudo nohup ".repeat(300), "nested");
    refused("a.py", &format!("spark.sql({})", nest("[", "]")), "nested");
    let indented: String = (0..600).map(|depth| format!("{}if 'sql':\n", " ".repeat(depth))).collect();
    refused("a.py", &indented, "nested");
    refused("a.sql", &nest("{% if a %}", "{% endif %}"), "nested");
    refused("a.json", &format!("{{\"job\": {}, \"reader\": \"writer\"}}", nest("[", "]")), "recursion limit");
    assert!(summary(&read(&[("a.kjb", &nest("<a>", "</a>"))])).is_empty());
}

#[test]
fn long_chains_are_not_nesting() {
    assert_eq!(summary(&read(&[("a.sh", &format!("{}hive -e 1", "a && ".repeat(2000)))])), ["1"]);
    assert_eq!(summary(&read(&[("a.py", &format!("spark.sql({}'a')", "' ' + ".repeat(500)))])), ["a"]);
}

#[test]
fn explosions_are_refused_and_keep_what_came_before() {
    let doubling = format!("hive -e 1\na=aaaa\n{}", "a=$a$a\n".repeat(60));
    assert_eq!(summary(&read(&[("a.sh", &doubling)]))[0], "1");
    refused("a.sh", &doubling, "expand too far");
    refused("a.sh", &format!("{}:{}", "for a in 1 2 3; do ".repeat(30), "; done".repeat(30)), "expand too far");
    refused("a.sh", "a='eval \"$a\"'; eval \"$a\"", "nested");
    refused("a.py", &format!("sql = 'aaaa'\n{}", "sql = sql + sql\n".repeat(60)), "expand too far");
    let flags: String = (0..12).map(|n| format!("if x; then v{n}=a; else v{n}=b; fi\n")).collect();
    let all: String = (0..12).map(|n| format!("$v{n}")).collect();
    refused("a.sh", &format!("{flags}hive -e {all}"), "choices of a branch");
}

#[test]
fn files_and_functions_that_call_themselves_end() {
    assert_eq!(summary(&read(&[("a.sh", ". b.sh; sh a.sh x; hive -e 1"), ("b.sh", ". a.sh")])), ["1"]);
    assert_eq!(summary(&read(&[("a.py", "import a\ndef f():\n  f()\n  spark.sql('a')\nf()")])), ["a"]);
}

const SHELL: &str = r#"a=(x "y z"); f() { local t=${1%.*}; echo "${t:1:2}${a[$i]}" | sed 's/a/b/g'; }
case $1 in a|借) q=$(f `id`);; *) printf -v q '%s\n' $'a\tb' ;; esac
for t in ${a[@]} {1..2}; do [[ $t == x* && -n $q ]] && hive -e "$q $((1+2))" 2>&1 || exit; done
while read -r a b; do cat <<-E | beeline -u "jdbc:hive2://h/$a" -f <(echo ${b//a/b})
	insert into 表 select \$x;
	E
done < a.sh
"#;

const PYTHON: &str = r#"import os
class A:
    def f(self, a, *b, c="借", **d): return f"{a!r:02d} {{ {c}" if a in ["x"] else "%(a)s %s" % d
for i, t in enumerate(["a", "b"]):
    spark.sql("select {} {x[k]}".format(A().f(t), x={"k": i})).join(spark.table(t)).write.saveAsTable(t.strip())
HiveOperator(hql="{% for a in params.b %}{{ a }}{% endfor %}", params={"b": ["c"]}); os.system("hive -e '%s'" % t)
"#;

/// Whatever is done to a file, reading it ends, and every place that it reports is in the file.
#[test]
fn damaged_files_never_panic() {
    const PIECES: [&str; 24] = [
        "\"", "'", "`", "\\", "$", "${", "$(", "((", ")", "}", "{", "[", "<<", "<<''", "\n", ";", "|", "借", "%", "{%",
        "#", "&", "=", " ",
    ];
    let template =
        "{# a #}{% set a = ['借'] %}{% for b in a %}{% if not loop.last %}{{ b }}{% else %}c{% endif %}{% endfor %}";
    let seeds = [
        ("a.sh", SHELL),
        ("a.sh", SQOOP),
        ("a.py", PYTHON),
        ("a.json", DATAX),
        ("a.kjb", JOB),
        ("a.ktr", TRANSFORMATION),
        ("a.sql", template),
    ];
    let rounds = std::env::var("TERRACE_FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(3);
    for (path, seed) in seeds.into_iter().cycle().take(rounds) {
        let mut text = seed.to_owned();
        for _ in 0..random.usize(1..8) {
            let [at, other] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
            let stretch = |from: usize| from..text.floor_char_boundary(from + other % 24);
            match random.u8(..4) {
                0 => text.replace_range(stretch(at), ""),
                1 => text = [&text[..at], &text[stretch(other)], &text[at..]].concat(),
                _ => text.insert_str(at, PIECES[random.usize(..PIECES.len())]),
            }
        }
        let found = std::panic::catch_unwind(|| read(&[(path, &text)])).unwrap_or_else(|_| panic!("{text}"));
        let calls = found.calls.iter().flat_map(|call| &call.sql).map(|part| part.whole());
        for span in calls.chain(found.problems.iter().filter_map(|problem| problem.span.clone())) {
            assert!(span.source.path == path && span.line() <= text.lines().count() + 1, "{span} in {text}");
        }
    }
}
