- id: zoo-index-check
  name: zoo-index check
  description: Finds wiring faults in the whole tree's code, configs, launch scripts and documents.
  entry: zoo-index check --tracked
  language: python
  always_run: true
  pass_filenames: false
  verbose: true  # or pre-commit hides the warnings of a hook that passes
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: zoo-index-build
  name: zoo-index build
  description: Refreshes zoo-index.lock, and fails if that changed it.
  entry: zoo-index build --tracked --fail-on-change
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: zoo-index-validate
  name: zoo-index validate
  description: Checks changed params files against the config classes as they are now.
  entry: zoo-index validate --from-sources --tracked --params-only
  language: python
  types: [yaml]
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
