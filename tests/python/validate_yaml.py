"""Holds YAML files against a JSON Schema, and prints `file|valid` or `file|invalid|why` for each."""

import json
import sys
from pathlib import Path

from jsonschema import Draft7Validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor

# To an editor, as to YAML 1.2, a date is text.
SafeConstructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)

schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
for name in sys.argv[2:]:
    documents = json.loads(json.dumps(list(YAML(typ="safe", pure=True).load_all(Path(name)))))
    errors = [f"{error.json_path}: {error.message}" for it in documents for error in validator.iter_errors(it)]
    print(name, *(["invalid", errors[0]] if errors else ["valid"]), sep="|")
