"""Runs a statement on a SQLite file and prints its rows as JSON. Locks that it took last until standard input ends."""

import json
import sqlite3
import sys

database = sqlite3.connect(sys.argv[1], isolation_level=None)
print(json.dumps({"rows": database.execute(sys.argv[2]).fetchall()}), flush=True)
sys.stdin.read()
