"""One file's bytes to plain records. Nothing here knows of any other file, so all of it can be cached by digest.

It takes the bytes of a Python or YAML file. For Python it gives a cheap `sketch` of every file, and the `facts` of
those that matter. Start with `facts.py`, which all later stages read.

    def build(name):                    sketch:  binds `build`, which mentions `MODELS` and looks a key up in it
        return MODELS[name]()           outline: the same file with the body cut, which is read into facts

- Sketches come from the standard library's `ast`: `sketching` makes one with `skimming`, `sketch_reader`, `stores`,
  `abilities`, `scanning` and `syntax`. `outlines` cuts the function `bodies` out of its `lines`, and `compiling` asks
  whether Python takes the file. `constants` compares two sketches.
- Facts come from LibCST: `parse` runs the `visitor`, which reads `expressions` and `match_patterns`. It is spared
  imports, data and signatures: `plain` reads those from `ast`, and `placeholders` puts them back. `respelling` is for
  valid Python that LibCST rejects. `printer` turns facts into text again, and `argument_map` binds a call.
- Both are made in other `processes`: `pool` feeds each `worker`, and `wire` is the format of the answers.
- `yamltree` reads YAML into `yaml_nodes`, through `yaml_composer`. `places` finds a definition for the editor.
- `commands/` finds the shell commands in scripts and documents, and `notebooks` makes a script of a notebook's cells.
"""
