"""Times `terrace report` on a project of 2,000 tables with a year of recorded runs.

Usage: report_scale.py TERRACE FOLDER. The runs are written straight into the store, since loading them would take days.
"""

import json
import random
import resource
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

LAYERS = ["ods", "dwd", "dws", "ads"]
TABLES = [f"{layer}.{layer}_t{number}" for layer in LAYERS for number in range(500)]
DATES = [date(2024, 1, 1) + timedelta(days) for days in range(365)]
RULES = {
    "unique.id": ("unique: [id]", "uniqueness", "fail"),
    "not_null.id": ("not_null: [id]", "completeness", "fail"),
    "range.amount": ("range: {column: amount, min: 0}", "validity", "warn"),
    "length.name": ("length: {column: name, max: 20}", "validity", "warn"),
    "row_count": ("row_count: {min: 1}", "completeness", "warn"),
}


def write_project(folder: Path) -> None:
    (folder / "tables").mkdir(parents=True)
    (folder / "terrace.yaml").write_text("name: large\npreset: onedata\ntimezone: UTC\n")
    rules = ", ".join(f"{{{rule}, severity: {severity}}}" for rule, _, severity in RULES.values())
    for number, table in enumerate(TABLES):
        source = "file: in.csv" if number < 500 else f"table: {TABLES[number // 500 * 500 - 1 - number % 100]}"
        (folder / "tables" / f"{table}.yaml").write_text(
            f"table: {table}\nowner: team-{number % 30}\ndomain: d{number % 12}\n"
            f"load: {{strategy: snapshot, from: {{{source}}}}}\nrules: [{rules}]\n"
        )


def results() -> Iterator[tuple[object, ...]]:
    chance = random.Random(1)
    for day in DATES:
        for table in TABLES:
            for rule, (_, dimension, severity) in RULES.items():
                bad = 7 if severity == "warn" and chance.random() < 0.02 else 0
                details = json.dumps({"kind": rule.split(".")[0], "allowed": {"min": None, "max": 0}})
                judged = ("warn" if bad else "pass", bad, bad, dimension, severity, details)
                yield (f"{table} {day}", table, rule, str(day), f"{day + timedelta(1)}T01:00:00+00:00", *judged)


def record_runs(database: Path) -> None:
    with sqlite3.connect(database) as store:
        store.executemany(
            "insert into tasks (id, run_id, task, date, status, started_at, seconds, attempt)"
            " values (?, '', ?, ?, 'ok', ?, 1.0, 0)",
            ((f"{t} {d}", t, str(d), f"{d + timedelta(1)}T01:00:00+00:00") for d in DATES for t in TABLES),
        )
        store.executemany(
            "insert into rule_results (task_id, table_name, rule_id, date, measured_at, status, value, bad_rows,"
            " dimension, severity, details, run_id, superseded, tested_rows, blocks, message)"
            " values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, 1000, 0, 'expected no bad row; found some of 1000')",
            results(),
        )


def main() -> None:
    terrace, folder = sys.argv[1], Path(sys.argv[2])
    report = [terrace, "-C", str(folder), "report", "--output"]
    if not folder.exists():
        write_project(folder)
        subprocess.run([*report, folder / "empty.html"], check=True)
        record_runs(folder / ".terrace" / "terrace.db")
    for extension in ["html", "xlsx", "json"]:
        file, started = folder / f"report.{extension}", time.perf_counter()
        subprocess.run([*report, file], check=True)
        print(f"{extension}: {time.perf_counter() - started:.2f} s, {file.stat().st_size / 1000:.0f} KB")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000:.0f} MB")


main()
