"""Writing an .npz in which only what shrinks is compressed. A photo's floats take long, and lose a sixth."""

import zlib
from collections.abc import Mapping
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

_SAMPLE = 2**16  # values


def _shrinks(array: np.ndarray) -> bool:
    """By half, going by its middle."""
    start = max(0, array.size - _SAMPLE) // 2
    sample = array.flat[start : start + _SAMPLE].tobytes()
    return len(zlib.compress(sample, 1)) < len(sample) / 2


def write_npz(file: IO[bytes], arrays: Mapping[str, np.ndarray]) -> None:
    with ZipFile(file, "w", compresslevel=1) as archive:
        for name, array in arrays.items():
            archive.compression = ZIP_DEFLATED if _shrinks(array) else ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
