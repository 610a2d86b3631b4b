"""A checksum inside each exported file, which tells one that is as we wrote it from one that its user has edited."""

import hashlib
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from semcont.core.files import MB

_MARK = re.compile(rb"semcont:[0-9a-f]{12}")


class Seal(NamedTuple):
    wrapped: Callable[[bytes], bytes]  # the mark, as the format can hold it
    place: Callable[[bytes], int]

    def on(self, content: bytes) -> bytes:
        place = self.place(content)
        return content[:place] + self.wrapped(_mark(content)) + content[place:]

    def is_whole(self, path: Path) -> bool:
        if path.stat().st_size > 256 * MB:
            return False
        content = path.read_bytes()
        return any(self.on(content.replace(self.wrapped(mark), b"")) == content for mark in _MARK.findall(content)[-9:])


def _mark(content: bytes) -> bytes:
    return b"semcont:" + hashlib.sha256(content).hexdigest()[:12].encode()


def _png_comment(mark: bytes) -> bytes:
    chunk = b"tEXtComment\0" + mark
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


SEALS = {
    "figure.png": Seal(_png_comment, lambda content: len(content) - 12),  # before the closing chunk
    "figure.pdf": Seal(lambda mark: b"% " + mark + b"\n", lambda content: content.rfind(b"startxref")),
    # CSV has no comments, so the mark heads a last, empty column.
    "table.csv": Seal(lambda mark: mark, lambda content: content.find(b'"\n')),
    "table.tex": Seal(lambda mark: b"% " + mark + b"\n", len),
    "methods.txt": Seal(lambda mark: b"\n[" + mark + b"]\n", len),
}
