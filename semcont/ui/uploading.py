"""A field for files. Streamlit's uploader forgets them on a reload, so it serves only as the way in."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from semcont.core.digests import file_digest
from semcont.core.errors import InputError
from semcont.core.folders import some
from semcont.core.paths import ASSETS
from semcont.store import bundles, uploads
from semcont.ui import internals, remedies, shell
from semcont.ui.text import plain

# From the files that are there and the names of the new ones, to those that stay.
Kept = Callable[[list[str], list[str]], list[str]]
_REPLACED = "replaced-uploads"
_FOLDER = "With its subfolders. If they are named after the classes, the model's mistakes are shown."


def _added(old: Iterable[str], new: list[tuple[str, bytes]]) -> tuple[dict[str, bytes | Path], list[str]]:
    """All the files by name, and the names that were made up. Cameras use the same names in every folder."""
    held: dict[str, tuple[str, bytes | Path]] = {Path(path).name.lower(): (Path(path).name, Path(path)) for path in old}
    renamed = []
    for given, content in new:
        for name in _names_for(given):
            if name.lower() not in held:  # some disks do not tell capitals apart
                held[name.lower()] = name, content
                renamed += [name] if name != given else []
                break
            if file_digest(held[name.lower()][1]) == file_digest(content):
                break
    return dict(held.values()), renamed


def _names_for(name: str) -> Iterator[str]:
    """Its own, then "scan (2).nii.gz" and so on."""
    yield name
    stem = Path(Path(name).stem if name.lower().endswith(".gz") else name).stem
    yield from (f"{stem} ({number}){name.removeprefix(stem)}" for number in count(2))


def let_go() -> None:
    """The files that she has taken out of a field leave the server, once her draft no longer names them."""
    uploads.let_go(shell.visitor(), st.session_state.pop(_REPLACED, set()))


class UploadField:
    def __init__(self, key: str, start: Any, recall: str | None) -> None:
        given = [start] if isinstance(start, str) else start or []
        self.paths = [path for path in given if Path(path).is_absolute()]
        if recall and not self.paths:
            self.paths = uploads.remembered(shell.visitor(), recall)
        self.memory: str | None = None  # the name that her own files are remembered under
        self.is_reordered = False  # she has put them in order herself
        self._key, self._drops = key, 0
        self._is_hers, self._problem = False, ""
        self._renamed: list[str] = []  # of the last files that she added
        self._remembered: tuple[str | None, list[str]] = (None, [])

    def show(
        self,
        label: str,
        *,
        many: bool = False,
        help: str | None = None,
        kept: Kept = lambda paths, names: paths,
        in_order: Callable[[list[str]], list[str]] | None = None,
        folders: bool = False,
        unpacks: bool = False,
    ) -> list[str]:
        """With `in_order`, which tells how they would run, the files can be moved.

        With `folders`, whole ones can be given. If it `unpacks`, a zip stands for the files in it.
        """
        if gone := [path for path in self.paths if not os.path.exists(path)]:
            self.paths = [path for path in self.paths if path not in gone]
            self._problem = f"{Path(gone[0]).name} was deleted from the server. Upload it again."
        if self.memory and self._is_hers and self._remembered != (self.memory, self.paths):
            uploads.remember(shell.visitor(), self.memory, self.paths)
            self._remembered = self.memory, self.paths
        key = f"{self._key}-{self._drops}"
        if folders:
            shell.run_script((ASSETS / "bundling.js").read_text(encoding="utf-8"))
        with st.container(horizontal=True, key=f"drops-{self._key}") if folders else nullcontext():
            taking: dict[str, Any] = {"on_change": self._take, "args": (key, many, kept, folders or unpacks)}
            st.file_uploader(label, accept_multiple_files=many, key=key, help=help, **taking)
            if folders:
                taking["args"] = (key := f"{key}-folder", many, kept, folders)
                st.file_uploader("Or a folder", accept_multiple_files="directory", key=key, help=_FOLDER, **taking)
        if self._problem:
            remedies.refusal(self._problem)
        if self.paths:
            self._list(in_order)
        return self.paths

    def _take(self, key: str, many: bool, kept: Kept, unpacks: bool) -> None:
        # A quick second click sends the field again, with the files that were taken already marked as deleted.
        sent = st.session_state[key] if many else [st.session_state[key]]
        if not (files := [file for file in sent or [] if hasattr(file, "getvalue")]):
            return
        self._drops += 1
        for file in files:
            internals.release_upload(file.file_id)
        try:
            new = (
                bundles.files_in(files) if unpacks else [(uploads.safe_name(one.name), one.getvalue()) for one in files]
            )
        except InputError as error:
            self._problem = error.note
            return
        old = kept(self.paths, [name for name, _ in new]) if many else []
        together, renamed = _added(filter(os.path.exists, old), new)
        self.hold(together)
        self._renamed = [] if self._problem else renamed

    def hold(self, files: Mapping[str, bytes | Path]) -> None:
        self._is_hers, self._problem, self._renamed = True, "", []
        st.session_state.setdefault(_REPLACED, set()).update(Path(path).parent for path in self.paths)
        try:
            self.paths = uploads.keep(shell.visitor(), files)
        except InputError as error:
            self._problem = error.note
        self.is_reordered &= bool(self.paths)

    def _list(self, in_order: Callable[[list[str]], list[str]] | None) -> None:
        paths = in_order(self.paths) if in_order and not self.is_reordered else self.paths
        names = list(map(uploads.called, paths))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(plain(f"Using {names[0]}" + (f" and {len(names) - 1} more" if names[1:] else "")))
            label = "Remove all" if names[1:] else "Remove"
            st.button(label, key=f"{self._key}-clear", on_click=self.hold, args=({},), type="tertiary")
        if self._renamed:
            st.caption(plain(f"Names that were taken got a number: {some(self._renamed)}"))
        if not names[1:]:
            return
        with st.expander("Move or remove a file" if in_order else "Remove a file", key=f"{self._key}-more"):
            name = st.selectbox("File", sorted(names), key=f"{self._key}-file")
            place = names.index(name)
            others = {Path(path).name: Path(path) for path in self.paths if path != paths[place]}
            with st.container(horizontal=True, gap="xsmall"):
                for words, to in (("Earlier", place - 1), ("Later", place + 1)) if in_order else ():
                    can = 0 <= to < len(paths)
                    st.button(
                        words,
                        key=f"{self._key}-{words}",
                        on_click=self._move,
                        args=(paths, place, to),
                        disabled=not can,
                    )
                st.button("Remove it", key=f"{self._key}-remove", on_click=self.hold, args=(others,))
            if in_order:
                st.caption(f"It is frame {place + 1} of {len(paths)}.")
            if self.is_reordered:
                st.button(
                    "Order by name", key=f"{self._key}-sort", on_click=setattr, args=(self, "is_reordered", False)
                )

    def _move(self, paths: list[str], place: int, to: int) -> None:
        self.paths, self.is_reordered = list(paths), True
        self.paths.insert(to, self.paths.pop(place))
