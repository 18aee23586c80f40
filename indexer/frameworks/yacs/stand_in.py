"""What the interpreter reads in place of `CfgNode` of yacs and of fvcore, so that neither need be installed.

None of its methods is ever really called. It builds nodes as yacs 0.1.8 does, and keeps their state under the same
names, which subclasses rely on. Nothing is merged here: `interpreter.py` takes over those calls.
"""

import copy
from typing import Any


class CfgNode(dict[str, Any]):
    IMMUTABLE = "__immutable__"
    DEPRECATED_KEYS = "__deprecated_keys__"
    RENAMED_KEYS = "__renamed_keys__"
    NEW_ALLOWED = "__new_allowed__"

    def __init__(self, init_dict: Any = None, key_list: Any = None, new_allowed: bool = False) -> None:
        super().__init__()
        self.__dict__[CfgNode.IMMUTABLE] = False
        self.__dict__[CfgNode.DEPRECATED_KEYS] = set()
        self.__dict__[CfgNode.RENAMED_KEYS] = {}
        self.__dict__[CfgNode.NEW_ALLOWED] = new_allowed
        if init_dict is not None:
            for key, value in init_dict.items():
                self[key] = type(self)(value) if isinstance(value, dict) else value

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def clone(self) -> "CfgNode":
        return copy.deepcopy(self)

    def is_new_allowed(self) -> Any:
        return self.__dict__[CfgNode.NEW_ALLOWED]

    def set_new_allowed(self, is_new_allowed: bool) -> None:
        self.__dict__[CfgNode.NEW_ALLOWED] = is_new_allowed
        for value in self.values():
            if isinstance(value, CfgNode):
                value.set_new_allowed(is_new_allowed)

    def register_deprecated_key(self, key: str) -> None:
        self.__dict__[CfgNode.DEPRECATED_KEYS].add(key)

    def register_renamed_key(self, old_name: str, new_name: str, message: Any = None) -> None:
        self.__dict__[CfgNode.RENAMED_KEYS][old_name] = new_name

    def freeze(self) -> None:
        """A frozen node still takes merges, so freezing is not followed."""

    def defrost(self) -> None: ...

    def merge_from_file(self, cfg_filename: Any, allow_unsafe: bool = False) -> None:
        self.merge_from_other_cfg(self.load_yaml_with_base(cfg_filename))

    # The interpreter supplies what these four do.

    @classmethod
    def load_cfg(cls, cfg_file_obj_or_str: Any) -> Any: ...

    @classmethod
    def load_yaml_with_base(cls, filename: Any, allow_unsafe: bool = False) -> Any: ...

    def merge_from_other_cfg(self, cfg_other: Any) -> None: ...

    def merge_from_list(self, cfg_list: Any) -> None: ...
