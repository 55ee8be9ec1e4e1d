"""Turns a JSON Lines file into Parquet, so that the tests load a file that another program wrote."""

import sys

import pyarrow.json
import pyarrow.parquet

pyarrow.parquet.write_table(pyarrow.json.read_json(sys.argv[1]), sys.argv[2])
