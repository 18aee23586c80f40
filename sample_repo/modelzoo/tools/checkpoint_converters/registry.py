"""The converters of each model."""

from modelzoo.tools.checkpoint_converters.gptj import HubToZoo, ZooUpgrade

converters = {"gptj": [HubToZoo, ZooUpgrade]}
converters["gpt-j"] = converters["gptj"]
