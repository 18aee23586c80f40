"""What every config has in common."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Activation = Literal["gelu", "relu", "silu"]
Probability = Annotated[float, Field(ge=0, le=1)]


class BaseConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True, use_attribute_docstrings=True)


class Initializer(BaseModel):
    """A normal distribution to draw the first weights from."""

    mean: float = 0.0
    "Its centre."
    std: float = Field(0.02, gt=0)
    "Its standard deviation."
