# timm: functions registered under their own names, and tables of deprecated names.
name: timm
detect: [timm.models, from timm import, register_model_deprecations, _registry import register_model]
registrars:
  - call: [timm.*.register_model, "*._registry.register_model"]
    kind: model
    signature: [target]
    exact: required
    registry: "{package}.models"
    repeat: overwrites
  - call: [timm.*.register_model_deprecations, "*._registry.register_model_deprecations"]
    action: aliases
    kind: model
    signature: [module_name, deprecation_map]
    name: deprecation_map
    target: module_name
    registry: "{package}.models"
    repeat: overwrites
lookups: {timm.create_model: timm.models, timm.*.create_model: timm.models}
ignore: [register_notrace_*]
skip: ["*._registry.generate_default_cfgs"]
# A wrong tag raises only deep inside the model's function, from tables that the skipped call would fill.
tags: {call: "*._registry.generate_default_cfgs", unless: pretrained_cfg}
