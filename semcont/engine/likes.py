"""What an embedding is compared with."""

from collections.abc import Sequence
from contextlib import suppress

from semcont.core.errors import InputError, Note
from semcont.core.model import Model
from semcont.engine import privacy
from semcont.engine.inputs import Input

MOST = 200


def with_likes(model: Model, inputs: Sequence[Input]) -> Model:
    """With the inputs that the request names. If it names none, its own inputs are set against each other."""
    if not (model.task.compares and inputs):
        return model
    request, modality = inputs[0].request, inputs[0].modality
    own = {one.called or one.name: one.request.input for one in inputs if one.request.input is not None}
    is_given, notes = request.like is not None, list[Note]()
    sources = modality.inputs_by_name(request.like, request.settings, notes, request.model) if is_given else own
    if len(sources) > MOST:
        raise InputError(f"An input can be compared with at most {MOST} others. Give fewer as like.", "too_many_inputs")
    codes, frames = privacy.codes_by_name(sources) if modality.inputs_are_files else {}, {}
    quoted = {} if modality.inputs_are_files else {name: modality.called(one) for name, one in sources.items()}
    called = codes or (quoted if len(set(quoted.values())) == len(quoted) else {})
    for name, source in sources.items():
        with suppress(*() if is_given else (InputError, OSError)):  # one of her own is named when its turn comes
            frames[called.get(name, name)] = modality.reference(source, model.form, request.settings).frame
    if len(frames) < 2 - is_given:
        words = (
            f"The model gives an embedding, so the question is why one {modality.noun} is like another. "
            "Give that other, with --like, like=, or in the dashboard under \u201cCompare with\u201d."
        )
        raise InputError(words, "no_like")
    if not is_given:
        words = (
            f"Each {modality.noun} is set against its nearest neighbour, of {len(frames)}. To name others, give like."
        )
        notes = [Note(words, "neighbours_assumed")]
    return model.like(frames).replaced(notes=[*model.notes, *(() if codes and is_given else notes)])
