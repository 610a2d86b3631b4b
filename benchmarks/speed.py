"""Seconds per frame, beside the peers and the floor: as many bare forward passes at the best batch size."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.workloads import Workload, best_of, resnet, resnet_module, shapes, timed
from semcont.explainers import Explainer, GradCam, KernelShap, Lime, Rise

_PEERS: dict[type[Explainer], Callable[..., np.ndarray]] = {
    Rise: peers.dianna_rise,
    Lime: peers.dianna_lime,
    KernelShap: peers.captum_kernelshap,
}
_ROUNDS = 2


def bare_passes(work: Workload) -> Callable[[], object]:
    runtime, on_cpu = work.classifier.runtime, work.device == "cpu"

    def passes(size: int) -> object:
        batch = np.repeat(np.moveaxis(work.frames[:1], -1, 1), size, axis=0)
        batch, forward = (batch, work.forward) if on_cpu else (runtime.put(batch), runtime.forward_quickly)
        return lambda: [forward(batch) for _ in range(work.samples // size)][-1].sum().item()

    sizes = (1, 2, 5, 10, 20, 50) if on_cpu else (100, 200, 500, 1000)
    return min((passes(size) for size in sizes if work.samples % size == 0), key=partial(best_of, 1))  # type: ignore[return-value]


def ours(work: Workload, floor: Callable[[], object]) -> tuple[float, list[float]]:
    """The floor and each explainer, in turns, so that a busy spell of the machine falls on all alike."""
    explainers = [kind.parse(work.experiment.settings) for kind in _PEERS]
    rounds = [
        [
            best_of(3 if work.steps > 1 else 1, floor),
            *(timed(partial(work.explain, one))[0] / len(work.frames) for one in explainers),
        ]
        for _ in range(_ROUNDS)
    ]
    least, *times = np.min(rounds, axis=0)
    return least, times


def _row(title: str, least: float, times: list[float]) -> None:
    cells = " | ".join(f"{seconds:.3g}" for seconds in times)
    print(f"| {title} | {least:.3g} | {cells} | {sum(times) / 3 / least:.2f} |", flush=True)


def _error(work: Workload, exact: Workload) -> str:
    """How far the maps are from those in float32 on the CPU."""
    pairs = [[one.explain(kind.parse(work.experiment.settings), 1) for one in (work, exact)] for kind in _PEERS]
    return f"off by {max(np.abs(found - due).max() / np.ptp(due) for found, due in pairs):.0e} of the range"


def on_cpu(work: Workload, module: object) -> None:
    floor = bare_passes(work)
    least, times = ours(work, floor)
    _row(f"{work.title}, {work.samples} evaluations", least, times)
    for _ in range(0 if module else 4):  # a small model's figure wavers
        _row("  again", *ours(work, floor))
    peer_times = [
        min(timed(partial(peer, work, work.frames[1], work.samples, batch))[0] for batch in (5, 5, 20, 100))
        for peer in _PEERS.values()
    ]
    _row("  dianna, dianna and Captum", least, peer_times)
    if module:
        _row("  as a torch module", *ours(replace(work, model=module), floor))
        half = replace(work, precision="auto")
        _row(f"  in {half.classifier.settings.precision}", *ours(half, floor))
    series = replace(work, steps=20)
    own, theirs = (
        best_of(4, one) / len(series.frames)
        for one in (partial(series.explain, GradCam()), partial(peers.pytorch_grad_cam, series, module))  # type: ignore[arg-type]
    )
    print(f"  Grad-CAM: {own * 1000:.2f} ms a frame; pytorch-grad-cam, batched: {theirs * 1000:.2f} ms", flush=True)


def main(device: str = "cpu") -> None:
    print("| Work | Floor | RISE | LIME | KernelSHAP | Times the floor |")
    if device == "cpu":
        on_cpu(shapes(), None)
        on_cpu(resnet(), resnet_module())
        return
    for exact in (shapes(), resnet(), replace(resnet(), samples=1000)):
        for precision in ("float32", "float16", "bfloat16"):
            work = replace(exact, device=device, precision=precision, steps=20)
            title = (
                f"{work.title}, {work.samples}, {work.classifier.runtime.device}, {work.classifier.settings.precision}"
            )
            _row(f"{title}, {_error(work, exact)}", *ours(work, bare_passes(work)))
