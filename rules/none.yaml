# No layers, and no rules but a project's own.
layers: {}

names:
  column: "{name}"
