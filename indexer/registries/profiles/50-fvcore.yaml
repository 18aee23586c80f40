# fvcore's Registry, as detectron2 and BasicSR use it.
name: fvcore
detect: [fvcore.common.registry, _REGISTRY.register]
registrars:
  - call: ["*_REGISTRY.register"]
    instance_of: ["*.Registry"]
    kind: "{variable}"
    signature: [obj, suffix]
    target: obj
    suffix: suffix
    repeat: raises
outside: "{package}.{variable}"
