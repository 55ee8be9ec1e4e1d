"""Prints a Delta table's rows as Python's deltalake reads them, in the JSON of `terrace query`."""

import datetime
import decimal
import json
import sys
from typing import Any

import pyarrow
from deltalake import DeltaTable, QueryBuilder


def spell(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    if isinstance(value, datetime.date | decimal.Decimal):
        return str(value)
    if isinstance(value, bytes):
        return f"[{value.hex(' ').upper()}]"
    raise TypeError(f"no JSON for {value!r}")


def read(folder: str) -> dict[str, Any]:
    # QueryBuilder, unlike to_pyarrow_table, applies deletion vectors.
    table = pyarrow.table(QueryBuilder().register("t", DeltaTable(folder)).execute("select * from t").read_all())
    return {"rows": [list(row.values()) for row in table.to_pylist(maps_as_pydicts="strict")]}


print(json.dumps({folder: read(folder) for folder in sys.argv[1:]}, default=spell))
