# The Cerebras Model Zoo: decorators up to 2.3, registry.yaml from 2.4, and the spellings of its manual.
name: cerebras
detect:
  - cerebras.modelzoo
  - modelzoo.common.registry
  - register_paths
  - modelzoo.common import
  - modelzoo/common/registry.py
  - datasetprocessor
  - registry.register_config(
  - register_data_config
  - register_submodel_config
  - data_processor_paths
  - register_path("model_path"
  - register_path('model_path'

# `*egistry` fits both the object and its class, whose methods are class methods.
registrars:
  - call: ["*egistry.register_model"]
    instance_of: ["*Registry*"]
    when: path
    action: entry
    kind: model
    signature: []
    target: path
    references: {data_processor_paths: datasetprocessor}
    repeat: raises
  - call: ["*egistry.register_model"]
    instance_of: ["*Registry*"]
    kind: model
    signature: [model_name, datasetprocessor, dataset]
    name: model_name
    references: {datasetprocessor: datasetprocessor, dataset: dataset}
    repeat: raises
    bare: false
  - &raises
    call: ["*egistry.register_loss"]
    instance_of: ["*Registry*"]
    kind: loss
    repeat: raises
    bare: false
    lists: false
  - {<<: *raises, call: ["*egistry.register_datasetprocessor"], kind: datasetprocessor}
  - {<<: *raises, call: ["*egistry.register_dataset"], kind: dataset}
  - {<<: *raises, call: ["*egistry.register_lr_scheduler"], kind: lr_scheduler}
  - {<<: *raises, call: ["*egistry.register_config"], kind: config, repeat: overwrites}
  - {<<: *raises, call: ["*egistry.register_data_config"], kind: data_config, repeat: overwrites}
  - <<: *raises
    call: ["*egistry.register_submodel_config"]
    kind: submodel_config
    repeat: overwrites
    names_in: submodel_mapping
  - call: ["*egistry.register_paths"]
    instance_of: ["*Registry*"]
    action: directory
    signature: [kind, path]
  - call: ["*egistry.unregister"]
    instance_of: ["*Registry*"]
    action: unregister
    signature: [region, name]

ignore: [register_run_path]
same_registry:
  - cerebras.modelzoo.common.registry.registry
  - modelzoo.common.registry.registry
  - cerebras.modelzoo.common.registry.Registry
  - modelzoo.common.registry.Registry
also_same:
  - [cerebras.modelzoo.registry.registry.registry, cerebras.modelzoo.registry.registry]
attributes: [submodel_mapping]

# The manual's word, and the registry's.
spellings:
  register_path: register_paths
  dataloaders: datasetprocessor
  dataloader_path: datasetprocessor_path

startup:
  scans:
    - {directory: model_path, files: model.py}
    - {directory: loss_path, files: "*.py"}
    - {directory: datasetprocessor_path, files: "*Processor*.py"}
    - {directory: datasetprocessor_path, files: config.py}
    - {directory: model_path, files: config.py}

manifest:
  file: registry/registry.yaml
  key: models
  folders: {loss: losses}

links:
  run_path: model_path
  yaml_configs: configs/*.yaml
  yaml_prefix: params_
  configs: {model: config, datasetprocessor: data_config}
  config_parameter: config
  discriminators: {model: name, datasetprocessor: data_processor}
  required: [required]

converters:
  variables: [tools.checkpoint_converters.registry.converters, tools.convert_checkpoint.converters]
  formats: formats
  aliases: _model_aliases

layouts:
  trainer:
    open: true
    required: [trainer]
    keys:
      trainer:
        required: [init]
        keys:
          init:
            of: [trainer.trainer.Trainer]
            required: [model]
            keys:
              model: &model {holds: model, name: [name, model_name]}
              backend:
                open: true
                keys: {cluster_config: {installed: [cerebras.pytorch.distributed.ClusterConfig]}}
              # The zoo only warns of a key that an optimizer does not take.
              optimizer:
                holds: subclass
                installed: [cerebras.pytorch.optim.optimizer.Optimizer]
                moved: [params, lr, learning_rate, adjust_learning_rate]
                open: true
              schedulers:
                holds: subclass
                installed:
                  - cerebras.pytorch.optim.lr_scheduler.LRScheduler
                  - cerebras.pytorch.optim.weight_decay_scheduler.WeightDecayScheduler
                moved: [optimizer, milestones, scheduler]
                nests: [schedulers]
                many: always
              sparsity:
                holds: subclass
                installed: [cerebras.pytorch.sparse.base.SparsityAlgorithm]
                name: [algorithm]
                moved: [sparsity, schedule, update]
                many: optionally
                open: true
              precision: {of: [trainer.callbacks.MixedPrecision]}
              loop: {of: [trainer.callbacks.TrainingLoop]}
              checkpoint: {of: [trainer.callbacks.Checkpoint]}
              logging: {of: [trainer.callbacks.Logging]}
              autorestart: {of: [trainer.callbacks.AutoRestart]}
              callbacks: {holds: subclass, of: [trainer.callbacks.Callback], many: always}
              loggers: {holds: subclass, of: [trainer.loggers.Logger], many: always}
          fit:
            required: [train_dataloader]
            keys:
              train_dataloader: &processor {holds: processor, name: [data_processor]}
              val_dataloader: &processors {<<: *processor, many: optionally}
              ckpt_path: &anything {holds: anything}
          validate:
            required: [val_dataloader]
            keys: {val_dataloader: *processor, ckpt_path: *anything}
          validate_all:
            keys: {val_dataloaders: *processors, ckpt_paths: *anything}
  model:
    open: true
    required: [model]
    keys:
      model: {<<: *model, moved: [mixed_precision, fp16_type, lora_params, compression, selective_grad]}
      train_input: &input {<<: *processor, moved: [micro_batch_size]}
      eval_input: *input
      optimizer: &unchecked {holds: unchecked}
      runconfig: *unchecked
      sparsity: *unchecked
