# One registry with a `register_<kind>` method for each kind, as in LAVIS, MMF and Habitat.
name: register-kind
detect: [registry, Registry]
registrars:
  - call: ["lavis.*.registry.register_{kind}", "mmf.*.registry.register_{kind}"]
    instance_of: [lavis.*Registry, mmf.*Registry]
    signature: [name, target]
    bare: false
  - call: ["*.registry.register_{kind}", "*_registry.register_{kind}"]
    instance_of: ["*Registry"]
    signature: [name, target]
also_same:
  - [habitat.core.registry.registry, habitat.registry, habitat_baselines.common.baseline_registry.baseline_registry]
spellings: {to_register: target}
ignore:
  - register_buffer
  - register_parameter
  - register_module
  - register_*hook
  - register_path
  - register_all_modules
  # These say how something is registered, and not what it is. Their own code tells the rest.
  - register_name
  - register_class
  - register_function
  - register_as_*
  - register_by_*
  - register_from_*
  - register_with_*
startup:
  calls: [utils.env.setup_imports]
libraries: [lavis]
# LAVIS renames the sections of a config on the way to the code that builds them.
names:
  - &run {at: run.task, kind: task, asked_by: [setup_task]}
  - {<<: *run, at: run.runner, kind: runner}
  - {<<: *run, at: run.lr_sched, kind: lr_scheduler}
  - {<<: *run, at: model.arch, kind: model}
  - {<<: *run, at: "datasets.[]", kind: builder}
  - {<<: *run, at: datasets.*.*_processor.*.name, kind: processor}
  - {<<: *run, at: preprocess.*_processor.*.name, kind: processor}
