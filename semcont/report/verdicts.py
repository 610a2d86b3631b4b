"""Verdicts, and the evidence behind them, as HTML and as text."""

import textwrap
from collections.abc import Callable, Collection

from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.report import style, tables
from semcont.report.aligning import can_align, following
from semcont.report.tabular import Cell, Table
from semcont.report.templating import part, render
from semcont.verdict import label
from semcont.verdict.continuity import Continuity
from semcont.verdict.edits import HOW_JUDGED
from semcont.verdict.jumps import Step
from semcont.verdict.trust import BARS
from semcont.verdict.verdict import Verdict

_UNTESTED = Cell("not tested")
_UNDEFINED = Cell("undefined")
TRUST = {True: "trusted", False: "not trusted", None: "trust unknown"}
_MOST_STEPS = 3


def in_brief(one: Verdict) -> str:
    return f"{one.label}{' (borderline)' if one.borderline else ''}, {TRUST[one.trusted]}"


def as_text(scores: Continuity) -> str:
    lines = []
    for name, one in scores.verdicts.items():
        trusted = f"{TRUST[one.trusted].capitalize()}. {one.reason}"
        lines.append(f"{style.title(name)}: {one.label}. {one.sentence} {trusted} {one.remedy or ''}")
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines)


def answer(scores: Continuity, say: Callable[[str], str] = str) -> Markup:
    return part("answer", say(scores.answer.sentence), scores.answer.use is not None)


def finding(one: Verdict) -> str:
    """What a verdict adds to its two badges."""
    words = one.sentence.replace(f" It is borderline, between {' and '.join(one.between)}.", "")
    words = words.replace(f" {HOW_JUDGED}.", "")  # it is the same for all, and is said once beside them
    if one.trusted:
        return words if one.merit is None else f"{words} Its merit is {one.merit:z.2f}."
    if one.trusted is False and one.label == "not continuous":
        return words
    return f"{words} {one.reason.split('; ')[0].rstrip('.')}."  # the evidence has any further reasons


def cards(
    scores: Continuity, say: Callable[[str], str] = str, provisional: Collection[str] = (), links: bool = False
) -> Markup:
    """`links` lead to each jump, on a page that has the scrubber."""
    return render("verdicts.html", scores=scores, say=say, provisional=provisional, links=links, finding=finding)


def evidence(trace: Trace, scores: Continuity, maps: dict) -> Table:
    """A row per test and a column per explainer and control. `maps` holds the maps of both."""
    holders = dict(tables.with_controls(scores))

    def steadiness(name: str, one: Verdict) -> Cell:
        return _UNDEFINED if one.tau is None else Cell(f"{one.tau:.2f}")

    def trusted(name: str, one: Verdict) -> Cell:
        return Cell(TRUST[one.trusted], rich=part("trust_badge", one.trusted))

    def fall_back(name: str, one: Verdict) -> Cell:
        return _UNDEFINED if one.fall_back is None else Cell(f"{one.fall_back:.0%}")

    def link(step: Step) -> Markup:
        return part("frame_button", step["frame"], f"\u03b8 = {step['thetas'][1]:.4g}")

    def jumps(name: str, one: Verdict) -> Cell:
        if one.fall_back is None:
            return _UNDEFINED
        shown = one.jumps[:_MOST_STEPS]
        return Cell(", ".join(f"{step['size']:.0%}" for step in shown) or "none", small=[link(step) for step in shown])

    def excused(name: str, one: Verdict) -> Cell:
        if not one.excused:
            return _UNDEFINED if one.fall_back is None else Cell("none")
        step = one.excused[0]
        return Cell(f"{step['size']:.0%}", "wraps", small=[link(step), str(step["excuse"])])

    def error(name: str, one: Verdict) -> Cell:
        return Cell(f"\u00b1{one.error:.0%}") if one.error else Cell("none")

    def of_trust(key: str) -> Callable[[str, Verdict], Cell]:
        def cell(name: str, one: Verdict) -> Cell:
            if key not in one.tests:
                return _UNTESTED
            test = one.tests[key]
            outcome = {True: "passes", False: "fails", None: "unknown"}[test["passed"]]
            return Cell(outcome, hint=test["words"], small=[] if test["value"] is None else [f"{test['value']:z.2f}"])

        return cell

    def noise(name: str, one: Verdict) -> Cell:
        if one.over_noise is None:
            measured = name in trace.repeats or (name in trace.findings and trace.findings[name].jackknife is not None)
            return Cell("no noise") if measured or style.is_exact(name) else _UNTESTED
        remarks = ["in the noise"] if one.over_noise < label.CLEAR_OF_NOISE else []
        return Cell(f"{one.over_noise:.1f}\u00d7", small=remarks)

    def sensitivity(name: str, one: Verdict) -> Cell:
        taus = holders[name].sensitivity.ranges.get(name)
        return _UNDEFINED if taus is None else Cell(f"{taus[0]:.2f} to {taus[1]:.2f}")

    def merit(name: str, one: Verdict) -> Cell:
        if one.merit is None or one.merit_interval is None:
            return _UNTESTED
        return Cell(f"{one.merit:z.2f}", small=["{:z.2f} to {:z.2f}".format(*one.merit_interval)])

    def fidelity(name: str, one: Verdict) -> Cell:
        return _UNTESTED if one.faithfulness is None or trace.saved else Cell(f"{one.faithfulness:z.2f}")

    def follows(name: str, one: Verdict) -> Cell:
        found = following(trace, maps[name], scores.used)
        return _UNDEFINED if found is None else Cell(f"{found[0]:.2f}", small=[f"{found[1]:.2f} unaligned"])

    driver = scores.terms.drivers[scores.model.driver]
    meanings = {
        "faithful": f"its lead in merit over maps that ignore the model; it needs {BARS['faithful']}",
        "about_class": f"specificity: its map changes for {scores.terms.rival} as the model does; "
        f"it needs {BARS['about_class']}",
        "repeatable": f"correlation with another seed's map; it needs {BARS['repeatable']}",
    }
    if trace.saved:
        meanings = dict.fromkeys(meanings, "by the earlier rules that this run was saved under")
    jump_is = (
        "what is left of a large step after bisection"
        if not trace.by_edits
        else "the part of a step that the model's change does not account for"
    )
    tests: list[tuple[str, str, Callable[[str, Verdict], Cell]]] = [
        (
            "Verdict",
            "",
            lambda name, one: Cell(
                one.label, rich=part("badge", one.label), small=["borderline"] if one.borderline else []
            ),
        ),
        ("Fall-back", "the most that the map comes back towards the first, of its whole change", fall_back),
        ("Jumps", f"{jump_is}; under {label.STEADY:.0%} is none", jumps),
        ("Largest excused step", "a large step that is no jump, and why", excused),
        ("Sampling error", "of the fall-back or the jump, whichever is larger", error),
        ("Change over noise", f"the largest MSD over that from sampling; {label.CLEAR_OF_NOISE} clears it", noise),
        ("Trust", "a favourable verdict, and the next three tests", trusted),
        ("Faithful", meanings["faithful"], of_trust("faithful")),
        (f"About this {scores.terms.subject}", meanings["about_class"], of_trust("about_class")),
        ("Repeatable", meanings["repeatable"], of_trust("repeatable")),
        ("Merit", "the mean of fidelity and specificity, with its 90% interval. It ranks the trusted", merit),
        ("Fidelity", "how well the map foretells what hiding parts of the input does", fidelity),
        ("Tau", f"Kendall's, of the MSD with {driver}. It and the rows below do not enter the verdict", steadiness),
        ("Sensitivity", "tau's range over four distances and both normalisations", sensitivity),
    ]
    if can_align(trace):
        tests.append(("Follows the object", "correlation with the reference's map, once moved back", follows))
    rows = []
    for title, meaning, test in tests:
        cells = [test(name, holder.verdicts[name]) for name, holder in holders.items()]
        rows.append([Cell(title, small=[meaning]), *cells])
    notes = [tables.controls_note(scores)]
    if swaps := scores.sensitivity.swaps:
        pairs = "; ".join(" and ".join(map(style.title, pair)) for pair in swaps)
        notes.append(f"These change places under another distance or normalisation: {pairs}.")
    return Table("Evidence", [""], tables.columns(scores), rows, notes)
