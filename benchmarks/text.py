"""Text on DistilBERT: the gauntlet, the time over bare passes, and DIANNA and shap at equal accuracy."""

import os
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from benchmarks.gauntlet import others, report
from benchmarks.workloads import best_of
from semcont.core.runtime import rows_of
from semcont.core.task import Target
from semcont.engine.catalogue import known_explainers
from semcont.modalities.text.modality import TEXT
from semcont.modalities.text.words import checked

# Each word is one token and there is no punctuation, so that every library cuts it alike.
SENTENCE = "the plot was slow and far too long but the acting is so good that i left happy"
_BUDGETS = (32, 64, 128, 256, 384, 512)
_CONVERGED, _SEEDS = 3000, 2
Explain = Callable[[int, int], np.ndarray]  # from a budget and a seed


def _ours(model: Any, name: str, **settings: Any) -> Explain:
    kind: Any = known_explainers()[name]
    frame = checked(SENTENCE).frame

    def explain(budget: int, seed: int) -> np.ndarray:
        return (
            kind(**{kind.count_field: budget}, **settings)
            .prepare(model.uncached(), TEXT, seed)(frame, [Target(1)])[0]
            .map
        )

    return explain


def _peers(model: Any) -> dict[str, Explain]:
    """They get the same network, at its best batch size, and hide with the same mask token."""
    import dianna
    import shap

    def predict(texts: Any) -> np.ndarray:
        logits = model.preprocessor.encoder.outputs(
            [(str(text), str(text), 0) for text in texts], model.runtime.outputs
        )
        return torch.from_numpy(logits).softmax(dim=1).numpy()

    class Spaces:
        """DIANNA's own tokenizers need spaCy."""

        mask_token = "[MASK]"

        def tokenize(self, sentence: str) -> list[str]:
            return sentence.split()

        def convert_tokens_to_string(self, tokens: list[str]) -> str:
            return " ".join(tokens)

    words = np.array(SENTENCE.split())

    def of_dianna(method: str, seed: int, **more: Any) -> np.ndarray:
        np.random.seed(seed)
        found = dianna.explain_text(predict, SENTENCE, Spaces(), method, labels=[1], **more)[0]
        return np.array([value for _, _, value in sorted(found, key=lambda one: one[1])])

    def kernel(budget: int, seed: int) -> np.ndarray:
        np.random.seed(seed)
        explainer = shap.KernelExplainer(
            lambda rows: predict([" ".join(np.where(row, words, "[MASK]")) for row in rows])[:, 1],
            np.zeros((1, len(words))),
        )
        return explainer.shap_values(np.ones(len(words)), nsamples=budget, l1_reg=False, silent=True)

    return {
        "rise": lambda budget, seed: of_dianna("RISE", seed, n_masks=budget, p_keep=0.5, batch_size=256),
        "lime": lambda budget, seed: of_dianna(
            "LIME", seed, num_samples=budget, num_features=len(words), random_state=seed, mask_string="[MASK]"
        ),
        "kernelshap": kernel,
    }


def _floor(model: Any) -> float:
    """Seconds for a bare pass of the network, on tokens that are ready."""
    tokens = model.preprocessor.encoder.sample([(SENTENCE, SENTENCE, 0)])

    def seconds(size: int) -> float:
        batch = model.runtime.put(rows_of(tokens, [0] * size))
        return best_of(3, lambda: model.runtime.run(batch)) / size

    return min(map(seconds, (16, 32, 64, 128)))


def _curve(explain: Explain, converged: np.ndarray, budgets: tuple[int, ...]) -> list[tuple[float, float]]:
    """For each budget: the seconds, and the correlation with the converged map."""
    found = []
    for budget in budgets:
        began, maps = time.perf_counter(), [explain(budget, seed) for seed in range(_SEEDS)]
        found.append(
            (
                (time.perf_counter() - began) / _SEEDS,
                float(np.mean([np.corrcoef(one, converged)[0, 1] for one in maps])),
            )
        )
    return found


def speed() -> None:
    model = others.TEXT.model
    floor, peers = _floor(model), _peers(model)
    print(f"A bare pass takes {1000 * floor:.1f} ms.")
    print(
        "| Explainer | 512 samples, times the floor | The peer at 512: seconds, "
        "accuracy | semcont as accurate: samples, seconds |"
    )
    for name, peer in peers.items():
        # Each library's LIME has its own kernel, so each is set against its own converged map.
        converged = _ours(model, name)(_CONVERGED, 99)
        ours = _curve(_ours(model, name), converged, _BUDGETS)
        ((seconds, accuracy),) = _curve(peer, peer(_CONVERGED, 99) if name == "lime" else converged, (512,))
        as_good = next(
            (f"{budget}, {one[0]:.2f}" for budget, one in zip(_BUDGETS, ours, strict=False) if one[1] >= accuracy),
            f"not by 512 ({ours[-1][1]:.4f})",
        )
        print(f"| {name} | {ours[-1][0] / 512 / floor:.2f} | {seconds:.2f}, {accuracy:.4f} | {as_good} |", flush=True)


def main() -> None:
    parts = os.environ.get("PARTS", "speed gauntlet")
    if "speed" in parts:
        with warnings.catch_warnings(action="ignore"):
            speed()
    if "gauntlet" in parts or "trust" in parts:
        report(list(others.all_trials(others.TEXT)))
