name: tools
registrars:
  - call: acme.tools.TOOLS.add
    kind: tool
    signature: [name, force]
    repeat: raises
startup:
  modules: [plugins]
