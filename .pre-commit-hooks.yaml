# The hook runs the `terrace` that is on PATH. docs/check.md says how to install it.
- id: terrace-check
  name: terrace check
  description: Stops a commit that breaks the warehouse's lineage or standards.
  entry: terrace check
  args: [--base, HEAD]
  language: system
  pass_filenames: false
  # A commit that only deletes files has none to match, and dropping a table is such a commit.
  always_run: true
