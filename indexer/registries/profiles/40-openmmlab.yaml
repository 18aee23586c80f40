# OpenMMLab: mmengine's and mmcv's Registry. Each library's registry is a scope of its own.
name: openmmlab
detect: [.register_module, default_scope, "_base_ =", _base_=]
registrars:
  - &register
    call: ["*.register_module"]
    instance_of: ["*Registry*"]
    kind: "{variable}"
    signature: [name, force, module]
    target: module
    repeat: raises
    bare: false
    bare_in: [mmcv]
  - <<: *register
    call: ["*._register_module"]
    signature: [module, module_name, force]
    name: module_name
    bare: true
# The registry has no such method; users take a name out of its `module_dict`.
removers: [pop, __delitem__]
config_classes: [addict.*Dict, mmengine.*ConfigDict, mmcv.*ConfigDict]
renaming_decorators: [mmengine.*deprecated_api_warning, mmcv.*deprecated_api_warning]
scope: scope
naming_key: type
outside: "{package}.registry.{variable}"
startup:
  calls: [utils.register_all_modules]
  locations: locations
  installed: [registry, runner]
