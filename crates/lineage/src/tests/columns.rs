use super::{check, lineage};
use crate::Node;

#[test]
fn conditions_flow_and_keys_only_influence() {
    check(
        "create table t as select case when x > 0 then 1 end c, count(*) n, 'k' k
         from a join b on a.id = b.id where y > 0 group by 1 order by n",
        "t <- a b; t.c = a.x; t ~ a.id a.y b.id",
    );
    check("create table t as select sum(x) filter (where y > 0) s from a", "t <- a; t.s = a.x; t.s ~ a.y");
    check("create table t as select x from (select distinct x, y from a) d", "t <- a; t.x = a.x; t ~ a.y");
    check("create table t as select x between y and -id as c from a", "t <- a; t.c = a.id a.x a.y");
}

#[test]
fn a_windows_keys_influence_its_column_and_then_what_that_filters() {
    check(
        "create table t as select lag(x) over w l from a window w as (partition by id order by y)",
        "t <- a; t.l = a.x; t.l ~ a.id a.y",
    );
    check(
        "create table t as select x from (select *, rank() over (order by y) r from a) s where r = 1",
        "t <- a; t.x = a.x; t ~ a.y",
    );
}

#[test]
fn subqueries_see_outwards() {
    check(
        "create table t as select (select max(z) from b where b.id = a.id) m from a",
        "t <- a b; t.m = b.z; t.m ~ a.id b.id",
    );
    check(
        "create table t as select x from a where y in (select id from b) and exists (select v from p where dt = x)",
        "t <- a b p; t.x = a.x; t ~ a.y b.id p.dt",
    );
}

#[test]
fn ctes_are_looked_through_and_an_unread_one_reads_nothing() {
    check(
        "with a (k) as (select z from b), unread as (select * from p), c as (select k + 1 k from a)
         insert into t select k from c",
        "t <- b; t.k = b.z",
    );
    check(
        "create table t as with recursive r (u, w) as (select x, y from a union all select w, z from r, b)
         select u from r",
        "t <- a b; t.u = a.x a.y b.z",
    );
}

#[test]
fn set_operations_match_by_position() {
    check("create table t as select x, y from a union all select * from b", "t <- a b; t.x = a.x b.id; t.y = a.y b.z");
    check("create table t as select x from a except select z from b", "t <- a b; t.x = a.x; t ~ b.z");
    check(
        "create table t as select x from a union all select * from b",
        "t <- a b; t.x = a.x; unresolved: one side of this UNION has 1 columns, and the other 2",
    );
}

#[test]
fn joins_decide_what_a_star_holds() {
    check(
        "create table t as select * from a full join b using (id)",
        "t <- a b; t.id = a.id b.id; t.x = a.x; t.y = a.y; t.z = b.z",
    );
    check("create table t as select id from a natural right join b", "t <- a b; t.id = b.id; t ~ a.id");
    check("create table t as select * from b left semi join a on x = z", "t <- a b; t.id = b.id; t.z = b.z; t ~ a.x");
    check("create table t as select `(id|y)?+.+` from a", "t <- a; t.x = a.x");
    check("create table t as select `[xz].*` from a, b", "t <- a b; t.x = a.x; t.z = b.z");
}

#[test]
fn fields_and_elements_are_their_column() {
    check(
        "create table t as select s.f, default.n.s.g, l[0].e, m['k'], transform(l, s -> s.e) w from n",
        "t <- n; t.f = n.s; t.g = n.s; t.e = n.l; t._c3 = n.m; t.w = n.l",
    );
    check("create table t as select *, z + 1 from b", "t <- b; t.id = b.id; t.z = b.z; t._c1 = b.z");
    check("create table t as select s.* from n", "t <- n; t.f = n.s; t.g = n.s");
    check("create table t as select hash(*) h, count(b.*) c from b", "t <- b; t.h = b.id b.z");
}

#[test]
fn generators_give_each_column_all_their_arguments() {
    check("create table t as select k, e.v from n lateral view explode(m) e as k, v", "t <- n; t.k = n.m; t.v = n.m");
    check("create table t as select explode(m) from n", "t <- n; t.key = n.m; t.value = n.m");
    check("create table t as select inline(l) from n", "t <- n; t.e = n.l");
    check(
        "create table t as select transform(x, y) using 'cat' as u, w from a",
        "t <- a; t.u = a.x a.y; t.w = a.x a.y",
    );
}

#[test]
fn pivots_are_selects() {
    check(
        "create table t as select * from a pivot (sum(x) for y in (1 as one, 2 as two))",
        "t <- a; t.id = a.id; t.one = a.x a.y; t.two = a.x a.y",
    );
    check("create table t as select * from a unpivot (v for k in (x, y))", "t <- a; t.id = a.id; t.v = a.x a.y");
}

#[test]
fn targets_match_by_position() {
    check("insert into b select y as z, x as id from a", "b <- a; b.id = a.y; b.z = a.x");
    check("insert into b (z) select x from a", "b <- a; b.z = a.x");
    check("insert into p partition (dt = '1', h) select * from b", "p <- b; p.v = b.id; p.h = b.z");
    check("insert into p select * from a", "p <- a; p.v = a.id; p.dt = a.x; p.h = a.y");
    check(
        "insert into t partition (dt) select x, x, y + 1, id from a",
        "t <- a; t.x = a.x; t._c1 = a.x; t._c2 = a.y; t.dt = a.id",
    );
    check(
        "from a insert into t select x where id > 0 insert into u select y",
        "t <- a; u <- a; t.x = a.x; u.y = a.y; t ~ a.id",
    );
}

#[test]
fn updates_and_merges_flow_and_deletes_do_not() {
    check("update a set x = y + 1 where id = 1; delete from b where z = 1", "a <- a; a.x = a.y; a ~ a.id");
    check("update a set x = 0", "");
    check(
        "merge into a using b on a.id = b.id when matched then update set x = z
         when not matched then insert values (b.id, 0, z)",
        "a <- a b; a.id = b.id; a.x = b.z; a.y = b.z; a ~ a.id b.id",
    );
}

#[test]
fn what_cannot_be_resolved_is_reported_and_not_guessed() {
    check("create table t as select x, id from a, b", "t <- a b; t.x = a.x; unresolved: `id` is in both `a` and `b`");
    check("create table t as select w from a", "t <- a; unresolved: `a` has no column `w`");
    check("create table t as select q.x from a", "t <- a; unresolved: no table or column here is called `q`");
    check("create table t as select x from a where w > 0", "t <- a; t.x = a.x; doubt: `a` has no column `w`");
    check("insert into b select * from a", "b <- a; unresolved: b takes 2 columns here, but the query gives 3");
    check(
        "create table t as select w from u, v",
        "t <- u v; unresolved: `w` could be of `u` or of `v`, and no DDL says which",
    );
}

#[test]
fn a_table_that_nothing_defines_has_the_columns_that_are_asked_of_it() {
    check("create table t as select x, w from a, (select * from u) s", "t <- a u; t.x = a.x; t.w = u.w");
    check(
        "create table t as select w from u, v; create table s as select w from v",
        "t <- u v; s <- v; t.w = v.w; s.w = v.w",
    );
    check("insert into a select z, u.* from b, u", "a <- b u; a.id = b.z; tables_only: nothing gives the columns of u");
    check(
        "create table t as select w from (select * from u union all select * from v) s",
        "t <- u v; t.w = u.w; tables_only: nothing gives the columns of u",
    );
}

#[test]
fn an_edge_knows_the_last_expression_that_computes_it() {
    let sql = "insert into t\nselect total,\n  k\nfrom (select k,\n  sum(x * 2) total from a group by k) s";
    let lineage = lineage(&[("job.sql", sql)]);
    let describe = |edge: &crate::ColumnEdge| {
        format!("{} {} {}", lineage.name(Node::Column(edge.target)), edge.site.expression, edge.site.span)
    };
    let edges: Vec<_> = lineage.column_edges.iter().map(describe).collect();
    assert_eq!(edges, ["default.t.total sum(x * 2) job.sql:5", "default.t.k k job.sql:4"]);
}

#[test]
fn queries_that_double_at_each_level_stay_small() {
    let wide = (0..60).fold("a".to_owned(), |inner, _| format!("(select *, * from {inner}) s"));
    check(
        &format!("create table t as select * from {wide}"),
        "t <- a; unresolved: this query has more than 20000 columns",
    );
    let ctes: String =
        (1..200).map(|at| format!(", c{at} as (select l.x + r.x x from c{0} l, c{0} r)", at - 1)).collect();
    check(&format!("with c0 as (select x from a) {ctes} insert into t select x from c199"), "t <- a; t.x = a.x");
}

/// Each query permutes the columns of the one inside it, in one of several ways of saying so.
#[test]
fn any_nesting_of_permutations_is_traced_to_their_product() {
    let mut rng = fastrand::Rng::with_seed(7);
    for width in [1, 3, 5, 8, 70] {
        let mut sources: Vec<usize> = (0..width).collect();
        let list = |item: &dyn Fn(usize) -> String| (0..width).map(item).collect::<Vec<_>>().join(", ");
        let (mut script, mut query) =
            (format!("create table s ({});", list(&|at| format!("c{at} int"))), "select * from s".to_owned());
        for level in 0..12 {
            let mut order: Vec<usize> = (0..width).collect();
            rng.shuffle(&mut order);
            sources = order.iter().map(|&at| sources[at]).collect();
            let items = list(&|at| format!("q.c{} + 1 as c{at}", order[at]));
            query = match rng.usize(..4) {
                0 => format!("select {items} from ({query}) q"),
                1 => format!(
                    "select * from (with q as ({query}) select {items} from q union all select {items} from q) u"
                ),
                2 => format!(
                    "select r.* from (select {} from ({query}) q) r ({})",
                    list(&|at| format!("c{}", order[at])),
                    list(&|at| format!("c{at}"))
                ),
                _ => {
                    script += &format!("create temporary view v{level} as {query};");
                    format!("select {items} from v{level} q")
                }
            };
        }
        let edges: String = sources.iter().enumerate().map(|(at, source)| format!("t.c{at} = s.c{source};")).collect();
        check(&format!("{script} create table t as {query}"), &format!("t <- s; {edges}"));
    }
}
