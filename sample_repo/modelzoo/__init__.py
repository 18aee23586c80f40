"""A small model zoo. Importing it tells the registry where to look."""

import os

from modelzoo.common.registry import registry

_HERE = os.path.dirname(os.path.realpath(__file__))

registry.register_paths("model_path", os.path.join(_HERE, "models"))
registry.register_paths("loss_path", os.path.join(_HERE, "losses"))
registry.register_paths("datasetprocessor_path", os.path.join(_HERE, "data"))
