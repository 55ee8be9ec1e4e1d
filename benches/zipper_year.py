"""Times a zipper table's second day against its last days of a year, with peak memory and bytes written.

Each day 1% of the rows change, 0.2% are new and 0.1% are deleted. The timed days load a full, shuffled extract.
The days between load only their changes, which leaves the same files and takes far less time to generate.
"""

import argparse
import os
import subprocess
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb

TIMED_AT_EACH_END = 5
COLUMNS = """
    id, 'customer ' || h % 4000000 as name, (13000000000 + h % 999999937)::varchar as phone,
    if(h % 20 = 0, null, id || '@example.org') as email, 'city ' || h % 300 as city,
    h % 500 || ' street ' || h % 9001 || ' floor ' || h % 30 as address, level,
    if(h % 5 = 0, 'dormant', 'active') as status, (h % 9000000 / 100)::decimal(16, 2) as balance,
    h % 997 / 10 as score, date '1950-01-01' + (h % 20000)::int as birthday,
    timestamp '2015-01-01' + to_seconds((h % 250000000)::bigint) as joined_at
"""


def advance(db: duckdb.DuckDBPyConnection, day: int, rows: int) -> None:
    """Leaves the day's changes in `changes`, where a deletion has no level."""
    new, first = rows // 500, rows + day * (rows // 500)
    db.sql(f"""
        create or replace table changes as
        select id, if(hash(id, {day}) % 1000 = 0, null, {day}) as level from live where hash(id, {day}) % 1000 <= 10
        union all select range, {day} from range({first}, {first + new});
        delete from live where id in (select id from changes);
        insert into live select * from changes where level is not null""")


def load(terrace: Path, project: Path, db: duckdb.DuckDBPyConnection, day: int, full: bool) -> tuple[float, int]:
    """Returns the seconds and the peak kilobytes."""
    table, options = ("live", "") if full else ("changes", ", input: delta, deleted_when: level is null")
    rows = f"select {COLUMNS} from (select *, hash(id) as h from {table}) order by hash(id, {day}, 0)"
    db.sql(f"copy ({rows}) to '{project}/batch.parquet'")
    definition = f"{{strategy: zipper, key: [id], from: {{file: batch.parquet}}{options}}}"
    (project / "tables/customer.yaml").write_text(f"table: dim.customer\nload: {definition}\n")
    os.sync()
    command = [terrace, "-C", project, "run", "--date", str(date(2023, 12, 31) + timedelta(day))]
    started = time.perf_counter()
    # A child of this process would be charged its parent's memory, so GNU time measures it.
    done = subprocess.run(["time", "-f", "%M", *map(str, command)], capture_output=True, text=True, check=True)
    return time.perf_counter() - started, int(done.stderr.split()[-1])


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrace", type=Path, help="a release build")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--preset", default="none", help="any other gives the table the zipper rule")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as db:
        project = Path(folder)
        (project / "tables").mkdir()
        (project / "terrace.yaml").write_text(f"name: year\npreset: {args.preset}\n")
        db.sql("set enable_progress_bar = false")
        db.sql(f"create table live as select range as id, 1 as level from range({args.rows})")
        print(" day  seconds  peak MB  written MB  stored MB")
        for day in range(1, args.days + 1):
            timed = day <= 1 + TIMED_AT_EACH_END or day > args.days - TIMED_AT_EACH_END
            if day > 1:
                advance(db, day, args.rows)
            before = size(project / ".terrace") if timed else 0
            seconds, peak = load(args.terrace, project, db, day, full=timed)
            if timed:
                after = size(project / ".terrace")
                print(f"{day:4}{seconds:9.2f}{peak / 1e3:9.0f}{(after - before) / 1e6:12.0f}{after / 1e6:11.0f}")


if __name__ == "__main__":
    main()
