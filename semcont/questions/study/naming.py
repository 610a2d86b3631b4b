"""What a saved study says of its inputs: paths from its own folder, and of scans only their codes."""

from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from semcont.core.paths import without_folders
from semcont.core.request import written
from semcont.engine import privacy
from semcont.engine.catalogue import catalogue
from semcont.engine.input_files import is_file
from semcont.engine.requests import given_in, named_files
from semcont.engine.trial import Outcome
from semcont.questions.study.plan import Member, StudyPlan
from semcont.store.inputs import has_scans, saved_from, with_file_settings, with_files_in


class Naming:
    """If one input is a scan, all go by codes: a picture beside it may lie in the same patient's folder."""

    def __init__(self, plan: StudyPlan, folder: Path) -> None:
        self._plan, self._files = plan, [plan.truth, *named_files(plan.options)]
        self._options = given_in(plan.options)
        self._options["settings"] = with_file_settings(plan.options.settings, lambda value, _: privacy.withheld(value))
        self._names = reference_codes(plan)
        self._path = saved_from(folder, bool(self._names) or has_scans(self._options))

    def options(self) -> dict[str, Any]:
        return with_files_in(self._options, self._path)

    def notes(self) -> list[str]:
        notes = self._plan.notes
        if self._names:
            notes = [*map(privacy.nameless, notes), privacy.BY_CODE]
        files = [*self._files, *(self._plan.members[place].source for place in (0, -1))]
        return [without_folders(note, files) for note in notes]

    def entry(self, member: Member, outcome: Outcome) -> dict[str, Any]:
        entry = asdict(replace(member, source=written(member.source))) | outcome
        if name := self._names.get(member.reference):
            entry["name"] = name + member.name.removeprefix(member.reference)  # the rest is its variation
            entry |= {"reference": name, "source": privacy.code(member.source)}
            if "error" in entry:
                entry["error"] = privacy.nameless_error(entry["error"], member.source)
        elif catalogue(self._plan.options.modality).modality.inputs_are_files:
            entry["source"] = self._path(entry["source"], "source")
        if "error" in entry:
            entry["error"] = without_folders(entry["error"], [member.source, *self._files])
        return entry


def reference_codes(plan: StudyPlan) -> dict[str, str]:
    """What a study of scans calls each input, by its own name. Empty for any other study."""
    sources = {member.reference: member.source for member in plan.members if is_file(member.source)}
    if not any(map(privacy.is_scan, sources.values())):
        return {}
    names, seen = {}, Counter[str]()
    for reference, source in sources.items():
        seen[code := privacy.code(source)] += 1
        names[reference] = code if seen[code] == 1 else f"{code}, copy {seen[code]}"
    return names
