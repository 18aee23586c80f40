# OpenMMLab: mmengine's and mmcv's Registry. Each library's registry is a scope of its own.
name: openmmlab
detect: [.register_module, default_scope, "_base_ ="]
registrars:
  - call: ["*.register_module"]
    instance_of: ["*Registry*"]
    kind: "{variable}"
    signature: [name, force, module]
    target: module
    repeat: raises
    bare: false
    bare_in: [mmcv]
scope: scope
outside: "{package}.registry.{variable}"
startup:
  calls: [utils.register_all_modules]
  locations: locations
