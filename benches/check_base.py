"""Times `terrace check --base HEAD` on a repository of 2,000 scripts, after a change to two of them.

Each script declares a table of 20 columns, and fills it from three earlier ones through a union, an aggregate and a
join. The change drops a column that others read, and edits a query. Every run is a new process, and Terrace keeps no
cache.
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCES = 50
COLUMNS = [f"c{number}" for number in range(20)]
FORMULAS = ["{}", "nvl({}, {})", "case when {} > 0 then {} else 0 end", "round({} / {}, 2)", "if({} is null, 0, {})"]


def ddl(table: int, columns: list[str]) -> str:
    declared = ", ".join(f"{column} double comment '{column}'" for column in columns)
    return f"create table dw.t{table} ({declared}) stored as orc;\n"


def insert(table: int, chance: random.Random) -> str:
    first, second, summed = chance.sample(range(table), 3)
    values = ", ".join(
        chance.choice(FORMULAS).format(f"a.{chance.choice(COLUMNS)}", f"b.{chance.choice(COLUMNS)}") + f" as {column}"
        for column in COLUMNS
    )
    sums = ", ".join(f"sum({column}) as {column}" for column in COLUMNS[1:])
    return (
        f"insert overwrite table dw.t{table}\nselect {values}\n"
        f"from (select * from dw.t{first} where c0 > 0 union all select * from dw.t{second}) a\n"
        f"left join (select c0, {sums} from dw.t{summed} group by c0) b on a.c0 = b.c0;\n"
    )


def write_repository(root: Path, scripts: int) -> None:
    chance = random.Random(1)
    (root / "etl").mkdir(parents=True)
    for table in range(SOURCES + scripts):
        text = ddl(table, COLUMNS) + (insert(table, chance) if table >= SOURCES else "")
        (root / f"etl/t{table}.sql").write_text(text)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "base"]):
        subprocess.run(git + arguments, cwd=root, check=True)
    (root / "etl/t0.sql").write_text(ddl(0, COLUMNS[:-1]))
    (root / f"etl/t{SOURCES}.sql").write_text(ddl(SOURCES, COLUMNS) + insert(SOURCES, chance))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrace", help="a release build")
    parser.add_argument("--scripts", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="write the repository to this new folder, and leave it there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.keep or Path(scratch)
        write_repository(root, arguments.scripts)
        command = [arguments.terrace, "-C", root, "check", "--base", "HEAD", "--format", "json"]
        walls, cpus = [], []
        for _ in range(arguments.runs):
            started, used = time.perf_counter(), cpu_seconds()
            done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
            walls.append(time.perf_counter() - started)
            cpus.append(cpu_seconds() - used)
            if "column-dropped" not in {finding["rule"] for finding in json.loads(done.stdout)["findings"]}:
                raise SystemExit("the dropped column was not reported")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    print(f"median {statistics.median(walls):.2f} s, slowest {max(walls):.2f} s")
    print(f"median CPU {statistics.median(cpus):.2f} s, peak memory {peak} MB")


if __name__ == "__main__":
    main()
