"""A run's paragraph to cite. Each sentence is read from its record, and is left out where that has nothing."""

from semcont.core.trace import Trace
from semcont.engine.profiles import profile
from semcont.questions.choose.words import listed
from semcont.report import citing, style
from semcont.report.view import USUAL, View
from semcont.verdict.continuity import Continuity
from semcont.verdict.merit import Mean
from semcont.verdict.verdict import UNSEEN, Verdict


def methods(trace: Trace, scores: Continuity, view: View = USUAL) -> str:
    where = citing.where(trace.request, trace.versions, trace.fingerprints.get("model"))
    if not trace.maps:
        return f"No explainer was tested on {where}."
    has_merit = any(one.merit is not None for one in scores.verdicts.values())
    sentences = [
        f"We tested {listed(_explainer(name, trace) for name in trace.maps)} on {where}.",
        citing.without_maps([*trace.failures, *trace.unfinished]),
        _series(trace),
        f"{UNSEEN}." if trace.unseen else _tests(trace, scores),
        *view.caveats(trace),
        *([citing.merit(trace.terms), citing.intervals()] if has_merit else []),
        *(_outcome(name, one) for name, one in scores.verdicts.items()),
    ]
    return " ".join(filter(None, sentences))


def _explainer(name: str, trace: Trace) -> str:
    if name not in trace.asked_for:
        return f"the finished maps {name}"
    drawn = profile(name, trace.request).samples
    return citing.explainer(name, trace.request.settings, trace.modality, [int(drawn.value)] if drawn else [])


def explained(trace: Trace) -> str:
    follows = trace.request.settings["explain.target"] == "predicted" and trace.task.has_classes
    return "each frame's predicted class" if follows else f"\u201c{trace.label(trace.target)}\u201d"


def _series(trace: Trace) -> str:
    frames, start = citing.frames([len(trace.frames)]), f"The maps explained {explained(trace)}"
    if not (variation := trace.request.variation):
        return f"{start}, along a ready-made series of {frames}."
    reach = f"\u201c{trace.axis}\u201d from {trace.thetas[0]:.4g} to {trace.thetas[-1]:.4g}"
    return f"{start}, while one {trace.modality.noun} was varied by {variation} over {frames}, with {reach}."


def _tests(trace: Trace, scores: Continuity) -> str:
    bisected = [name for name in trace.maps if name in trace.findings and trace.findings[name].thetas is not None]
    some = "" if len(bisected) == len(trace.maps) else f" for {style.listed(bisected)}" if bisected else ""
    seeds = any(
        one.tests and one.tests["repeatable"]["value"] is not None and not style.is_exact(name)
        for name, one in scores.verdicts.items()
    )
    steps = f"large steps were bisected{some}" if bisected else "large steps were not bisected"
    return f"We tested {citing.continuity(steps, seeds)}."


def _outcome(name: str, one: Verdict) -> str:
    label = "had no verdict on its continuity" if one.label == "cannot tell" else f"was {one.label}"
    facts = [label + (" (borderline)" if one.borderline else "")]
    if one.merit is not None and one.merit_interval:
        facts.append(f"had a merit of {Mean(one.merit, *one.merit_interval)}")
    return f"{style.title(name)} {listed([*facts, *([citing.OUTCOMES[one.trusted]] if one.tests else [])])}."
