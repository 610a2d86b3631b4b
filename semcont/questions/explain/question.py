"""A request to explain, checked as far as that opens no model and no input."""

from dataclasses import dataclass, replace
from typing import Any

from semcont.core.errors import InputError, Note
from semcont.core.explainer import Explainer
from semcont.core.modality import Modality
from semcont.core.request import Request
from semcont.core.rows import source_of
from semcont.engine import privacy
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.engine.planning import Plan, plan, unused_settings
from semcont.engine.requests import inputs_of, named_files, validated
from semcont.engine.settings import Evidence
from semcont.questions.explain.request import ExplainRequest
from semcont.verdict.merit import PROBES

MAX_INPUTS = 100_000
_WORTH_COMPILING = 3000  # passes
_CHECK = 2 * PROBES  # passes


@dataclass(frozen=True)
class Question:
    request: ExplainRequest  # as it was given
    options: Request  # what all inputs share, tidied
    many: Any  # the inputs as they were given: a folder, a file or a list
    inputs: dict[str, Any]  # by their own names
    codes: dict[str, str]  # what the results call them instead, if there are scans among them
    notes: list[Note]

    @property
    def modality(self) -> Modality:
        return catalogue(self.options.modality).modality

    @property
    def is_checked(self) -> bool:
        return Evidence.parse(self.options.settings).deletion

    @property
    def passes(self) -> int:
        """Roughly how often the model runs, if the first explainer's maps hold."""
        return len(self.inputs) * (self._first.cost + _CHECK * self.is_checked)

    @property
    def _first(self) -> Explainer:
        return next(iter(self._some_plan(next(iter(self.inputs.values()))).explainers.values()))

    def plan(self, source: Any) -> Plan:
        """Of some series from this input, to load the model with."""
        # A pass that looks inside the model gains nothing from a compiled copy, which takes much memory.
        inside = len(self.inputs) * self._first.cost if self._first.needs in ("layers", "gradients") else 0
        return replace(self._some_plan(source), compiles=self.passes - inside >= _WORTH_COMPILING)

    def _some_plan(self, source: Any) -> Plan:
        return plan(replace(self.options, input=source, variation=next(iter(self.modality.variations))))

    def files(self) -> list[object]:
        return [*named_files(self.options), *map(source_of, self.inputs.values())]


def question(request: ExplainRequest) -> Question:
    modality, options = catalogue(request.modality).modality, validated(request.shared())
    notes: list[Note] = []
    if request.input is None:
        raise InputError(f"Give your {modality.noun}s, as {modality.plural}.", "no_input")
    many, inputs = inputs_of(request, options.settings, notes)
    if not inputs:
        raise InputError(f"There is no {modality.noun} to explain. Give at least one.", "no_input")
    if len(inputs) > MAX_INPUTS:
        words = f"At most {MAX_INPUTS:,} {modality.noun}s can be explained at once. Give them in parts."
        raise InputError(words, "too_many_inputs")
    if isinstance(many, list) and modality.inputs_are_files:
        inputs = _in_the_order_of(many, inputs)
    if options.explainers[1:] and not Evidence.parse(options.settings).deletion:
        words = "A further explainer is tried where a map fails its check, and the check is off. Name only one."
        raise InputError(words, "bad_flag")
    if codes := privacy.codes_by_name(inputs) if modality.inputs_are_files else {}:
        notes = [*(Note(privacy.nameless(note), note.code) for note in notes), privacy.BY_CODE]
    # Rounding would make a map depend on how many inputs came with it.
    exact = {} if options.settings.get("model.precision", "auto") != "auto" else {"model.precision": "float32"}
    usual = sorted(modality.explainers, key=lambda name: known_explainers()[name].parse(options.settings).cost)
    options = replace(options.adjusted(exact), explainers=options.explainers or tuple(usual))
    asked = Question(request, options, many, inputs, codes, notes)
    explainers = asked.plan(next(iter(inputs.values()))).explainers.values()
    return replace(asked, notes=[*notes, *unused_settings(options, explainers, [], "gallery")])


def _in_the_order_of(given: list[Any], inputs: dict[str, Any]) -> dict[str, Any]:
    """A program pairs the results with its list, and files are named in the order of their names."""
    if not all(isinstance(one, str) for one in given) or len(set(given)) < len(given):
        return inputs
    places = {source: place for place, source in enumerate(given)}
    return dict(sorted(inputs.items(), key=lambda named: places[source_of(named[1])]))
