"""The candidates, each with the settings that it has been tried with."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from semcont.core.digests import file_digest
from semcont.core.errors import InputError, Note
from semcont.core.explainer import Explainer
from semcont.core.request import Request
from semcont.engine.catalogue import known_explainers
from semcont.engine.input_files import is_file
from semcont.questions.choose import remedies
from semcont.questions.choose.attempt import Attempt
from semcont.questions.choose.contest import Contest
from semcont.questions.choose.question import Question
from semcont.questions.choose.sample import SeriesId


class Candidates:
    def __init__(self, question: Question, explainers: Mapping[str, Explainer], declined: Mapping[str, Note]) -> None:
        self.declined, self._required = declined, question.request.require
        self.weights = _weights(question.options)
        self.attempts: dict[str, list[Attempt]] = {}
        self._incurable: set[Attempt] = set()
        # Among equals the earlier wins, and the order in which they were typed must not decide.
        for name in (*known_explainers(), *question.own):
            if name in explainers and name not in declined:
                settings = remedies.first_settings(question.explainers[name])
                self.attempts[name] = [_attempt(name, question.own.get(name, name), explainers[name], settings)]
        if not self.attempts:
            raise _none_fits(list(declined.values()))

    @property
    def trials(self) -> int:
        return sum(len(one.trials) for attempts in self.attempts.values() for one in attempts)

    def contest(self, series: Sequence[SeriesId]) -> Contest:
        last = [attempts[-1] for attempts in self.attempts.values()]
        return Contest(last, [one.input for one in series], self._required)

    def try_remedies(self, series: Sequence[SeriesId], remedy: Callable[[Attempt], dict[str, Any] | None]) -> None:
        for last, state in self.contest(series).states.items():
            attempts = self.attempts[last.name]
            if state in ("lost", "unconfirmed") and last not in self._incurable:
                if len(attempts) <= remedies.MOST and (settings := remedy(last)):
                    attempts.append(_attempt(last.name, last.given, last.explainer, settings))
                else:
                    self._incurable.add(last)

    def cautions(self) -> list[Note]:
        explainers = [attempts[0].explainer for attempts in self.attempts.values()]
        return [Note(one.caution, "explainer_caution") for one in explainers if one.caution]

    def check_any_ran(self) -> None:
        firsts = [attempts[0].trials for attempts in self.attempts.values()]
        if all(trials and all(trial.fault == "error" for trial in trials) for trials in firsts):
            raise _none_fits([*self.declined.values(), *(trials[0].words for trials in firsts)])


def _weights(options: Request) -> dict[str, str]:
    """Read once, just after the model was, since training may write the file again meanwhile."""
    source = options.settings.get("model.weights") or options.model
    if not (is_file(source) and os.path.isfile(source)):
        return {}
    return {os.path.basename(source): file_digest(Path(source))}


def _attempt(name: str, given: Any, explainer: Explainer, settings: dict[str, Any]) -> Attempt:
    changes = {key.partition(".")[2]: value for key, value in settings.items()}
    return Attempt(name, given, explainer.model_copy(update=changes), settings)


def _none_fits(reasons: Sequence[str]) -> InputError:
    return InputError(f"No explainer fits this model. {' '.join(reasons)} Choose other explainers.", "no_maps")
