"""What is asked of `explain`, and how an answer of `choose` fills that in."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from semcont.core.errors import InputError
from semcont.core.modality import Modality
from semcont.core.request import RequestForMany
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.engine.requests import input_fields, request_of, validated
from semcont.engine.signature import Signature
from semcont.questions.choose import saved
from semcont.questions.choose.naming import with_paths
from semcont.questions.choose.record import Answer
from semcont.store.inputs import found_from
from semcont.store.record import record_path


@dataclass(frozen=True, kw_only=True)
class ExplainRequest(RequestForMany):
    """Its `explainers` take turns: the next is tried on an input only if a map fails its check there."""

    against: int | str | None = None
    judged: Mapping[str, Any] | None = None  # the `Signature` of the model, if an answer picked the explainer

    @classmethod
    def usual_explainers(cls, modality: Modality) -> Sequence[str]:
        """None, which stands for the quickest that can serve the model."""
        return ()


def runner_up(answer: Answer) -> str | None:
    """The best that works in another way than the winner. One of its own kind would fail where it does."""

    def way(name: str) -> str:
        return getattr(known_explainers().get(name), "needs", None) or name

    others = {
        name: (bool(one.trusted), one.merit)
        for name, one in answer.explainers.items()
        if one.merit is not None and one.trusted is not False and way(name) != way(answer.use or "")
    }
    return max(others, key=others.__getitem__, default=None)


def request_from(
    answer: Answer | str | os.PathLike | None, check: bool = True, with_runner_up: bool = False, **given: Any
) -> ExplainRequest:
    """From a user's arguments, of which any may be None. What they leave open, the answer fills in."""
    given = {name: value for name, value in given.items() if value is not None}
    if with_runner_up and (answer is None or "explainers" in given):
        raise InputError("The runner-up is an answer's. Give an answer, and name no explainers.", "bad_flag")
    if answer is not None:
        request = _from_answer(answer if isinstance(answer, Answer) else opened(answer), with_runner_up, given)
    elif "model" in given:
        request = request_of(ExplainRequest, **given)
    else:
        raise InputError("Give an answer from `semcont choose`, or a model and an explainer.", "bad_flag")
    return request if check else request.adjusted({"evidence.deletion": False})


def opened(path: str | os.PathLike) -> Answer:
    """From its folder or its record. A model that has moved is looked for beside that."""
    record = record_path(path, saved.RECORD)
    return with_paths(saved.read_record(record), found_from(record.parent))


def _from_answer(answer: Answer, with_runner_up: bool, given: Mapping[str, Any]) -> ExplainRequest:
    asked, modality = answer.request, catalogue(answer.kind).modality
    plural = modality.plural
    if given.keys() & input_fields(ExplainRequest).values() != {plural}:
        raise InputError(f"This answer is about {answer.noun}s. Give your new ones as {plural}.", "no_input")
    arguments = {"labels": asked.labels, "target": asked.target, "seed": asked.seed, **given}
    if "like" not in given and asked.like is not None:
        arguments["like"] = _in_memory(answer, "like") if "in_memory" in str(asked.like) else asked.like
    if "model" not in given:
        arguments["model"] = _in_memory(answer, "model") if isinstance(asked.model, dict) else asked.model
    if "explainers" not in given:
        names = _explainers(answer, with_runner_up)
        arguments["explainers"] = [name if name in known_explainers() else _in_memory(answer, name) for name in names]
    signature = answer.signature or Signature(network=answer.fingerprints.get("model", ""))
    request = request_of(ExplainRequest, **arguments, judged=signature.model_dump())
    tidy = validated(request.shared())
    settings = _settings(answer, [one for one in tidy.explainers if isinstance(one, str)])
    carried = modality.carried_over(settings, getattr(asked, plural), request.input)
    return request.adjusted(carried | dict(tidy.settings))


def _explainers(answer: Answer, with_runner_up: bool) -> list[str]:
    if not answer.use:
        words = "This answer trusts no explainer. To use one all the same, name it with --explainers or explainers=."
        raise InputError(words, "no_winner")
    if not with_runner_up:
        return [answer.use]
    if not (second := runner_up(answer)):
        raise InputError(
            f"This answer has no runner-up. Name one, as in --explainers {answer.use},rise.", "no_runner_up"
        )
    return [answer.use, second]


def _in_memory(answer: Answer, name: str) -> Any:
    if name not in answer.in_memory:
        what, argument = (name, f"{name}=") if name in ("model", "like") else (f"explainer {name}", "explainers=")
        words = f"The {what} of this answer was a Python object. Give it again, to semcont.explain as {argument}."
        raise InputError(words, "not_repeatable")
    return answer.in_memory[name]


def _settings(answer: Answer, explainers: Sequence[str]) -> dict[str, Any]:
    """Those that bear on a map: how inputs and the model are read, and each explainer's best."""
    found = answer.request.settings | answer.settings
    for name in explainers:
        found |= answer.explainers[name].settings if name in answer.explainers else {}
    groups = {"model", "labels", answer.kind, *(known_explainers()[name].prefix() for name in explainers)}
    return {key: value for key, value in found.items() if key.partition(".")[0] in groups and value is not None}
