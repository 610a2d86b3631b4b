"""A trial for each of many inputs. Each is kept as it finishes, so the same command always goes on."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from semcont.core.errors import InputError
from semcont.engine.input_files import Snapshot
from semcont.engine.progress import Progress
from semcont.engine.scheduler import Scheduler
from semcont.engine.trial import Outcome, Trial, failed
from semcont.store.trials import TrialStore

_TRIES = 3  # of a trial whose files change while it runs


@dataclass
class Sweep:
    """Trials go by name, and only a few are in memory at a time."""

    store: TrialStore
    trial: Callable[[str], Trial]
    key: Callable[[str, Snapshot], str]  # in the store
    is_final: Callable[[Outcome], bool] = lambda outcome: True  # else a kept outcome gets another try
    resumed: int = 0  # how many an earlier attempt had finished
    errors: dict[str, str] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)

    def steps(self, scheduler: Scheduler, names: Collection[str], plural: str) -> Iterator[Progress[None]]:
        for done in self._run(scheduler, names):
            share = min((done + scheduler.share) / len(names), 0.9999)  # 1 is for when it is all over
            yield Progress(share, f"{scheduler.status}{done:,} of {len(names):,} {plural} done", None)

    def _run(self, scheduler: Scheduler, names: Collection[str]) -> Iterator[int]:
        """Yields how many are done."""
        waiting, running, tries = deque(names), dict[str, Snapshot](), Counter[str]()
        while waiting or running:
            if waiting and scheduler.has_room():
                if snapshot := self._if_due(name := waiting.popleft()):
                    running[name] = snapshot
                    tries[name] += 1
                    scheduler.submit(name, self.trial(name))
            else:
                for name, outcome in scheduler.poll().items():
                    if not self.store.put(self.keys[name], outcome, running.pop(name)):
                        outcome = failed("Its files kept changing while it was run. Try it again.")
                        if tries[name] < _TRIES:
                            waiting.append(name)
                            continue
                    if "error" in outcome:
                        self.errors[name] = outcome["error"]
            yield len(names) - len(waiting) - len(running)

    def _if_due(self, name: str) -> Snapshot | None:
        """Its input as it is now, unless that cannot be read or its trial is finished already."""
        try:
            snapshot = Snapshot.of(self.trial(name).request)
        except (InputError, OSError) as error:
            self.errors[name] = str(error)
            return None
        self.keys[name] = self.key(name, snapshot)
        outcome = self.store.get(self.keys[name])
        if outcome is None or not self.is_final(outcome):
            return snapshot
        self.resumed += 1
        return None

    def outcome(self, name: str) -> Outcome:
        """Empty if it is not finished."""
        if name not in self.keys and name not in self.errors:
            self._if_due(name)  # stopped before it was looked at, but an earlier attempt may have finished it
        if name in self.errors:
            return failed(self.errors[name])
        return self.store.get(self.keys[name]) or {}
