"""The public `semcont.choose`."""

from collections.abc import Mapping, Sequence
from typing import Any

from semcont.engine.progress import to_the_end
from semcont.engine.requests import request_of
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import Answer


def choose(
    *,
    model: Any,
    explainers: Any = None,
    variation: str | Sequence[str] | None = None,
    seconds: float | None = None,
    seed: int = 0,
    labels: Any = None,
    like: Any = None,
    settings: Mapping[str, Any] | None = None,
    steps: int | None = None,
    target: int | str | None = None,
    device: str = "auto",
    cache: bool = True,
    scheduler: str | None = None,
    progress: bool = False,
    **inputs: Any,
) -> Answer:
    """Which explainer to use for this model, on `inputs` like these: images=, texts= or sounds=.

    Without `seconds` it ends when the answer is firm. They count from when the model is loaded.
    With a Dask `scheduler`'s address, its workers run the trials.
    """
    request = request_of(
        ChoiceRequest,
        model=model,
        explainers=explainers,
        variations=variation.replace(",", " ").split() if isinstance(variation, str) else variation,
        seconds=seconds,
        seed=seed,
        labels=labels,
        like=like,
        settings=settings or {},
        steps=steps,
        target=target,
        **inputs,
    )
    asked = question(request)
    answer = to_the_end(Choice(asked, device=device, cache=cache, scheduler=scheduler).steps(), bar=progress)
    answer.in_memory.update(asked.own, model=model, like=like)
    return answer
