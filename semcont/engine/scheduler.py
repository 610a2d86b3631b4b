"""Where trials run: in this process, or on a Dask cluster. The caller submits some, and polls for their outcomes."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

from semcont.core.cache import Cache
from semcont.core.model import Model
from semcont.engine.planning import Plan
from semcont.engine.trial import Outcome, Trial, TrialSteps


class Scheduler(Protocol):
    model: Model  # in this process
    status: str  # for a progress bar, before its own words
    share: float  # that is done of the trial under way, where that is known

    @property
    def pending(self) -> Collection[str]:
        """The keys of the trials that were submitted and have not come back."""

    def has_room(self) -> bool:
        """Whether one more trial would keep a worker busy. It takes more all the same, and they wait."""

    def submit(self, key: str, trial: Trial) -> None: ...

    def poll(self) -> dict[str, Outcome]:
        """Work or wait for a moment. Returns the trials that have finished since, by key."""


class LocalScheduler:
    """One trial at a time, and a map of it at each poll. So nothing runs while the caller does not poll."""

    status = ""

    def __init__(self, model: Model, cache: Cache | None) -> None:
        self.model, self.share, self._cache = model, 0.0, cache
        self.pending: dict[str, TrialSteps] = {}

    def has_room(self) -> bool:
        return not self.pending

    def submit(self, key: str, trial: Trial) -> None:
        self.pending[key] = trial.run(self.model, self._cache)

    def poll(self) -> dict[str, Outcome]:
        if (key := next(iter(self.pending), None)) is None:
            return {}
        try:
            self.share = next(self.pending[key])
        except StopIteration as end:
            del self.pending[key]
            self.share = 0
            return {key: end.value}
        return {}


@contextmanager
def open_scheduler(
    first: Plan, address: str | None, device: str, cache: bool, folder: Path | None = None, scratch: bool = False
) -> Iterator[Scheduler]:
    """Loads the model of the plan `first`. With a Dask scheduler's `address`, `device` and `cache` are the workers'.

    `folder` is where the results go. With `scratch`, local trials share a temporary cache if they have no other.
    """
    with ExitStack() as stack:
        if address:
            from semcont.engine.cluster import dask_scheduler

            yield stack.enter_context(dask_scheduler(address, first, device, cache, folder))
        elif scratch and not cache:
            temporary = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            yield LocalScheduler(first.load_model(device), Cache(temporary))
        else:
            yield LocalScheduler(first.load_model(device), Cache() if cache else None)
