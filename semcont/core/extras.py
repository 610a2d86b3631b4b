"""Libraries that few users need, and that pip therefore installs only on request."""

from importlib.util import find_spec

from semcont.core.errors import InputError


def need(module: str, extra: str, what: str) -> None:
    """`what` begins the message, such as "'scan.dcm' is a DICOM file"."""
    if find_spec(module) is None:
        words = f"{what}, which needs the {extra} extra. In semcont's folder, install it with: pip install '.[{extra}]'"
        raise InputError(words, f"needs_{extra}")
