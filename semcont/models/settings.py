"""What a model file cannot tell about itself. Each modality adds its own fields."""

from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from semcont.core.settings import OneOf, Settings
from semcont.models import held
from semcont.tasks.known import known_tasks

Inputs = Annotated[
    str | None,
    BeforeValidator(held.as_text),
    Field(title="Other inputs", description="Values for what else the model takes, such as age=40; site=0,1."),
]
Precision = Annotated[
    Literal["auto", "float32", "bfloat16", "float16"],
    Field(
        description="For the random samples of RISE, LIME and KernelSHAP. 16 bits are faster, and less exact. Auto is "
        "bfloat16 where the hardware has it and its error is small."
    ),
]
Compile = Annotated[
    bool, Field(description="Run perturbed inputs in the fastest runtime, once it is seen to agree with the original.")
]


class ModelSettings(Settings):
    name = "model"
    settled: ClassVar[tuple[str, ...]] = ("precision", "compile")  # those that all series of a study must share

    output: str | None = Field(None, description="The output to explain, if there are several.")
    returns: Annotated[str, OneOf(known_tasks)] = Field(
        "auto",
        description="What the outputs are, where the model does not end in a softmax or a sigmoid. Multilabel is for "
        "classes that may come together, value for a regression, boxes for a detector, masks for a segmenter, and "
        "embedding for an encoder.",
    )
    pooling: Literal["auto", "mean", "first", "last"] = Field(
        "auto", description="How an encoder's tokens become one embedding. Auto is the model's own way."
    )
    precision: Precision = "float32"
    compile: Compile = False
    revision: str | None = Field(
        None, description="Of a model from the hub: a branch, a tag or a commit. The newest if unset."
    )
