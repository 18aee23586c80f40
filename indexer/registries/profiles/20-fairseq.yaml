# fairseq: one decorator function for each kind, some of them made by `setup_registry`.
name: fairseq
detect: [from fairseq, import fairseq, register_model_architecture, setup_registry]
registrars:
  - &decorator
    call: ["*.models.register_model"]
    kind: model
    signature: [name, dataclass]
    config: dataclass
    registry: "{package}"
    repeat: raises
    bare: false
    lists: false
    implies: model_architecture
  - &architecture
    <<: *decorator
    call: [fairseq.*.register_model_architecture]
    kind: model_architecture
    signature: [model_name, arch_name]
    name: arch_name
    references: {model_name: model}
    implies: ""
    refuses: [later reference]
  - &task
    <<: *decorator
    call: [fairseq.*.register_task]
    kind: task
    implies: ""
    refuses: [repeated class name]
  # Other libraries have copied the decorators, and may refuse less.
  - {<<: *architecture, call: ["*.models.register_model_architecture"], refuses: []}
  - &plain {<<: *task, call: ["*.tasks.register_task"], refuses: []}
  - {<<: *plain, call: ["*.register_audio_feature_transform"], kind: audio_feature_transform}
  # The second item of what it returns is the decorator; `--lr-scheduler` makes the kind `lr_scheduler`.
  - {<<: *plain, call: ["*.registry.setup_registry"], action: factory, kind: "{kind}", returns: 1}
  # Those decorators, as a package that extends fairseq imports them.
  - {<<: *task, call: [fairseq.*.register_scorer], kind: scoring}
  - {<<: *task, call: [fairseq.*.register_criterion], kind: criterion}
  - {<<: *task, call: [fairseq.*.register_optimizer], kind: optimizer}
  - {<<: *task, call: [fairseq.*.register_lr_scheduler], kind: lr_scheduler}
  - {<<: *task, call: [fairseq.*.register_tokenizer], kind: tokenizer}
  - {<<: *task, call: [fairseq.*.register_bpe], kind: bpe}
libraries: [fairseq]
names:
  - {at: task._name, kind: task}
  - {at: model._name, kind: model}
  - {at: criterion._name, kind: criterion}
  - {at: optimizer._name, kind: optimizer}
  - {at: lr_scheduler._name, kind: lr_scheduler}
