"""The bundled model of wines: a random forest, on the data that comes with scikit-learn."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

from semcont.core import extras
from semcont.paper.training.export import output, write

_TREES, _LEAF = 60, 3


def train(folder: Path, seed: int) -> dict[str, Any]:
    extras.need("skl2onnx", "dev", "The forest is exported with skl2onnx")
    from skl2onnx import to_onnx

    output(path := folder / "wine.onnx").check([])
    wines = load_wine()
    rows = wines.data.astype(np.float32)
    forest = RandomForestClassifier(_TREES, min_samples_leaf=_LEAF, oob_score=True, random_state=seed % 2**32)
    model = to_onnx(forest.fit(rows, wines.target), rows[:1], "wine", options={"zipmap": False})
    model.metadata_props.add(key="feature_names", value=json.dumps(wines.feature_names))
    card = {
        "description": "Tells three Italian cultivars apart by 13 measurements of a wine.",
        "modality": "table",
        "labels": ["cultivar 1", "cultivar 2", "cultivar 3"],
        "training": {
            "command": f"semcont train wine --seed {seed}",
            "network": f"a random forest of {_TREES} trees",
            "held_out": "each wine, by the trees that did not see it",
            "accuracy": round(forest.oob_score_, 4),
        },
    }
    write(model, path, card)
    return card
