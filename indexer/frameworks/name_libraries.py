"""The best-known functions that ask a library for a name.

An installed library needs no entry here, as its own code shows its lookups. The list only serves to say that a name
went unchecked because such a library is missing.
"""

NAME_FUNCTIONS = (
    "timm.create_model",
    "timm.models.create_model",
    "gym.make",
    "gymnasium.make",
    "gymnasium.make_vec",
    "gymnasium.spec",
    "torchvision.models.get_model",
    "torchvision.models.get_model_builder",
    "torchvision.models.get_model_weights",
    "transformers.AutoConfig.register",
)
