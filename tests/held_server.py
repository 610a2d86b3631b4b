"""The dashboard, whose jobs wait at the step that a test names. No test then races a job, on any machine."""

import time
from contextlib import contextmanager

from semcont.cli import main
from semcont.core.paths import data_dir
from semcont.engine.jobs import Jobs

take_step = Jobs._step


def hold(doing):
    """Jobs in this SEMCONT_HOME wait when their bar says one of these lines, until cancelled or let go."""
    (data_dir() / "next hold").write_text(doing)
    (data_dir() / "next hold").replace(data_dir() / "hold")


@contextmanager
def holding(doing):
    hold(doing)
    try:
        yield
    finally:
        hold("")


def step_unless_held(jobs, job):
    held = data_dir() / "hold"
    if job.progress and not job.cancelled and held.exists() and job.progress.doing in held.read_text().splitlines():
        time.sleep(0.05)
    else:
        take_step(jobs, job)


if __name__ == "__main__":
    Jobs._step = step_unless_held
    raise SystemExit(main())
