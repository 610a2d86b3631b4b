"""Records what a release gives. Run it with that release first on PYTHONPATH: `python tests/released/record.py`."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

import semcont

from cases import COMMANDS, HERE, RUNS, arrays, record, save_run, table

with tempfile.TemporaryDirectory() as scratch:
    os.environ["SEMCONT_HOME"] = scratch
    numbers, records = {}, {}
    for name in (*RUNS, *COMMANDS):
        folder = Path(scratch, name)
        save_run(name, folder)
        found = arrays(semcont.load(folder))
        numbers |= {f"{name}.{key}": values.astype(np.float32) for key, values in found.items()}
        records[name] = record(folder)
    shutil.copy(Path(scratch, "scored/correlations.csv"), HERE)
    assert table(HERE / "correlations.csv")
np.savez_compressed(HERE / "arrays.npz", **numbers)
(HERE / "records.json").write_text(json.dumps(records) + "\n")
