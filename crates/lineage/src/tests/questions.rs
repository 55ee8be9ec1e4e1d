use super::{lineage, short_name};
use crate::{Affected, Direction, Hop, Lineage, Node};

fn warehouse() -> Lineage {
    lineage(&[
        ("etl/b.sql", "insert into b select x, y from a"),
        ("etl/c.sql", "insert into c select x + 1 as x from b union all select x from c"),
        ("etl/d.sql", "insert into d select y from b where x > 0"),
        ("etl/e.sql", "insert into e select y from d"),
        ("etl/f.sql", "insert into f select * from a"),
        ("etl/g.sql", "insert into g select x, y from b group by x, y; insert into h select y from g"),
        ("tables/t.yaml", "table: c\nowner: ann\n---\ntable: e\nowner: bo"),
    ])
}

fn shown(lineage: &Lineage, hops: &[Hop]) -> String {
    let hop = |hop: &Hop| format!("{}>{}", short_name(lineage, hop.from), short_name(lineage, hop.to));
    hops.iter().map(hop).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_are_found_by_their_endings_or_suggested() {
    let lineage = warehouse();
    for (typed, expected) in [
        ("DEFAULT.B", "default.b"),
        ("c.x", "default.c.x"),
        ("./etl/d.sql", "etl/d.sql"),
        ("d.sql", "etl/d.sql"),
        ("x", "write it in full: `default.a.x`, `default.b.x`"),
        ("defualt.b.y", "did you mean `default.b.y`?"),
        ("", "no table, column or task"),
    ] {
        let found = lineage.find(typed).map_or_else(|error| error.to_string(), |node| lineage.name(node));
        assert!(found.contains(expected), "{typed}: {found}");
    }
}

#[test]
fn a_walk_stops_at_its_depth_and_survives_a_self_edge() {
    let lineage = warehouse();
    let walk = |name, direction, depth| shown(&lineage, &lineage.walk(lineage.find(name).unwrap(), direction, depth));
    assert_eq!(walk("c.x", Direction::Upstream, None), "c.x>b.x c.x>c.x b.x>a.x");
    assert_eq!(walk("a", Direction::Downstream, Some(1)), "a>b a>f");
    assert_eq!(walk("e.sql", Direction::Upstream, None), "etl/e.sql>etl/d.sql etl/d.sql>etl/b.sql");
}

#[test]
fn a_path_goes_by_values_if_it_can() {
    let lineage = warehouse();
    let path = |from, to| Some(shown(&lineage, &lineage.path(lineage.find(from).unwrap(), lineage.find(to).unwrap())?));
    assert_eq!(path("a", "e").unwrap(), "a>b b>d d>e");
    assert_eq!(path("a.y", "e").unwrap(), "a.y>b.y b.y>d.y d.y>e.y");
    assert_eq!(path("a.x", "e").unwrap(), "a.x>b.x b.x>d d>e");
    assert_eq!(path("e", "a"), None);
}

#[test]
fn impact_keeps_values_influences_and_the_untraced_apart() {
    let lineage = warehouse();
    let Ok(Node::Column(column)) = lineage.find("a.x") else { panic!() };
    let shown = |affected: Affected| {
        let columns = affected.columns.into_iter().map(Node::Column);
        let nodes = columns
            .chain(affected.tables.into_iter().map(Node::Table))
            .chain(affected.tasks.into_iter().map(Node::Task));
        nodes.map(|node| short_name(&lineage, node)).chain(affected.owners).collect::<Vec<_>>().join(" ")
    };
    let impact = lineage.impact(column);
    assert_eq!(shown(impact.values), "b.x c.x g.x b c g etl/b.sql etl/c.sql etl/g.sql ann");
    assert_eq!(shown(impact.influences), "d e g h etl/d.sql etl/e.sql etl/g.sql bo");
    assert_eq!(shown(impact.untraced), "f etl/f.sql");
}
