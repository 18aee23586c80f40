# fvcore's Registry, as detectron2 and BasicSR use it, and detectron2's catalog of data sets.
name: fvcore
detect: [fvcore.common.registry, _REGISTRY.register, detectron2.data, detectron2.config, from basicsr, import basicsr]
registrars:
  # fvcore's own class takes no name, and gives nothing back without its brackets.
  - &registry
    call: [detectron2.*_REGISTRY.register]
    instance_of: [fvcore.*.Registry, detectron2.*.Registry]
    kind: "{variable}"
    signature: [obj]
    target: obj
    exact: optional
    repeat: raises
  - <<: *registry
    call: ["*_REGISTRY.register"]
    instance_of: ["*.Registry"]
    signature: [obj, suffix]
    suffix: suffix
    exact: ""
  - &dataset
    call: [detectron2.*.DatasetCatalog.register]
    instance_of: [detectron2.*._DatasetCatalog]
    kind: dataset
    registry: detectron2.data.DatasetCatalog
    signature: [name, func]
    target: func
    repeat: raises
  # These stand in for detectron2's source, where it is not at hand.
  - <<: *dataset
    call:
      - detectron2.*.register_coco_instances
      - detectron2.*.register_lvis_instances
      - detectron2.*.register_coco_panoptic
      - detectron2.*.register_pascal_voc
    instance_of: []
    action: name
    signature: [name]
outside: "{package}.{variable}"
libraries: [detectron2, basicsr]
# These stand in for the code that builds from a config, where it is not at hand or cannot be followed.
names:
  - &model {at: MODEL.META_ARCHITECTURE, kind: meta_arch_registry, asked_by: [build_model, DefaultPredictor, DefaultTrainer]}
  - {<<: *model, at: MODEL.BACKBONE.NAME, kind: backbone_registry}
  - {<<: *model, at: MODEL.ANCHOR_GENERATOR.NAME, kind: anchor_generator_registry}
  - {<<: *model, at: MODEL.ROI_HEADS.NAME, kind: roi_heads_registry}
  - {<<: *model, at: MODEL.ROI_BOX_HEAD.NAME, kind: roi_box_head_registry}
  - {<<: *model, at: MODEL.ROI_MASK_HEAD.NAME, kind: roi_mask_head_registry}
  - {<<: *model, at: MODEL.ROI_KEYPOINT_HEAD.NAME, kind: roi_keypoint_head_registry}
  - {<<: *model, at: MODEL.RPN.HEAD_NAME, kind: rpn_head_registry}
  - {<<: *model, at: MODEL.PROPOSAL_GENERATOR.NAME, kind: proposal_generator_registry}
  - {<<: *model, at: MODEL.SEM_SEG_HEAD.NAME, kind: sem_seg_heads_registry}
  - &data {at: "DATASETS.TRAIN.[]", kind: dataset, asked_by: [DefaultTrainer, build_detection_train_loader]}
  - {<<: *data, at: "DATASETS.TEST.[]", asked_by: [DefaultTrainer, build_detection_test_loader]}
  - &pipeline {at: model_type, kind: model_registry, asked_by: [train_pipeline, test_pipeline]}
  - {<<: *pipeline, at: datasets.*.type, kind: dataset_registry}
  - {<<: *pipeline, at: network_*.type, kind: arch_registry, arguments: .}
  - {<<: *pipeline, at: train.*_opt.type, kind: loss_registry, arguments: .}
  - {<<: *pipeline, at: val.metrics.*.type, kind: metric_registry}
