# fvcore's Registry, as detectron2 and BasicSR use it, and detectron2's catalog of data sets.
name: fvcore
detect: [fvcore.common.registry, _REGISTRY.register, detectron2.data]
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
