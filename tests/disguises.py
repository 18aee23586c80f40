"""Rewrites Python source at random, in ways that change nothing of what it does."""

import ast
import random

import libcst

REMARKS = [
    'options.pop("{word}"); options["{word}"] = 1',
    'DEFAULTS = {{"{word}": None}}',
    '@REGISTRY.register("{word}")',
    '    MODELS.register_module(name="{word}", module=Old)',
    "class {word}(Base): ...",
    "def {word}(): ...",
    "_C.MODEL.{word} = 0",
    'cfg.model.name = "{word}"',
    "global {word}",
    "merge(these, defaults); ConfigStore, SearchPathPlugin, hydra_zen",
    "exec(text); __import__(name); globals(); sys.modules; __getattr__; setattr(a, b, c)",
    "sys.path.insert(0, here); __path__; sys.meta_path",
    'if __name__ == "__main__":',
    "import sklearn",
    "from elsewhere import *",
]


def disguise(source, generator: random.Random, words, *, keeps_imports=False):
    """Return the source with other names for its imports and locals, another layout, and misleading remarks.

    The remarks look like code that deals with `words`. `keeps_imports` is for a file whose imports others use.
    """
    tree = ast.parse(source)
    if not keeps_imports:
        _rename_imports(tree, generator)
    _rename_locals(tree, generator)
    remarks = [remark.format(word=word) for remark in REMARKS for word in words]
    module = libcst.parse_module(ast.unparse(tree) + "\n").visit(_Layout(generator, remarks))
    module = module.with_changes(default_indent=generator.choice(["\t", "  ", "        "]))
    listed = "\n".join(dict.fromkeys(remarks))
    commented = "".join(f"# {line}\n" for line in listed.splitlines())
    return f"{module.code}{commented}'''\n{listed}\n'''\n"


def _new_name(generator):
    return "".join(generator.choices("bcdfghjklmnpqrstvwxz", k=7))


def _names_in(node):
    return [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]


def _bound_otherwise(node):
    """Return the names that something other than an assignment binds: parameters, definitions and declarations."""
    names = set()
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            names.add(inner.arg)
        elif isinstance(inner, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler):
            names.add(inner.name)
        elif isinstance(inner, ast.Global | ast.Nonlocal):
            names.update(inner.names)
    return names


def _assigned(node):
    return {name.id for name in _names_in(node) if not isinstance(name.ctx, ast.Load)}


def _rename(node, new_names):
    for name in _names_in(node):
        name.id = new_names.get(name.id, name.id)


def _rename_imports(tree, generator):
    aliases = [node for node in ast.walk(tree) if isinstance(node, ast.alias)]
    # `import a.b` binds `a`, and no alias can stand for that.
    kept = {alias.name.partition(".")[0] for alias in aliases if "." in alias.name and not alias.asname}
    kept |= {"*", "annotations"} | _bound_otherwise(tree) | _assigned(tree)
    new_names = {}
    for alias in aliases:
        bound = alias.asname or alias.name.partition(".")[0]
        if bound not in kept:
            alias.asname = new_names.setdefault(bound, _new_name(generator))
    _rename(tree, new_names)


def _rename_locals(node, generator):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef):
            _rename_locals(child, generator)
        elif not any(isinstance(inner, ast.ClassDef) for inner in ast.walk(child)):
            new_names = {name: _new_name(generator) for name in sorted(_assigned(child) - _bound_otherwise(child))}
            for statement in child.body:
                _rename(statement, new_names)


class _Layout(libcst.CSTTransformer):
    """Breaks lines inside calls, changes spaces and quotes, and puts comments wherever one may stand."""

    def __init__(self, generator, remarks):
        self.generator = generator
        self.remarks = remarks

    def _line_end(self):
        comment = libcst.Comment(f"# {self.generator.choice(self.remarks)}")
        return libcst.TrailingWhitespace(libcst.SimpleWhitespace("  "), comment)

    def _spaces(self):
        return libcst.SimpleWhitespace(" " * self.generator.randrange(3))

    def _gap(self):
        return self.generator.choice([self._spaces(), libcst.ParenthesizedWhitespace(self._line_end())])

    def visit_FormattedString(self, node):
        return False

    def leave_SimpleStatementLine(self, original, node):
        return node.with_changes(trailing_whitespace=self._line_end())

    def leave_Call(self, original, node):
        return node.with_changes(whitespace_after_func=self._spaces(), whitespace_before_args=self._gap())

    def leave_Subscript(self, original, node):
        return node.with_changes(lbracket=libcst.LeftSquareBracket(self._gap()))

    def leave_Arg(self, original, node):
        return node.with_changes(equal=libcst.AssignEqual(self._spaces(), self._gap())) if node.keyword else node

    def leave_AssignTarget(self, original, node):
        return node.with_changes(whitespace_before_equal=self._spaces(), whitespace_after_equal=self._spaces())

    def leave_Assign(self, original, node):
        bracketed = node.value.with_changes(lpar=[libcst.LeftParen(self._gap())], rpar=[libcst.RightParen()])
        return node.with_changes(value=self.generator.choice([node.value, bracketed]))

    def leave_SimpleString(self, original, node):
        if node.quote == "'" and '"' not in node.value and self.generator.random() < 0.5:
            return node.with_changes(value=f'{node.prefix}"{node.raw_value}"')
        return node
