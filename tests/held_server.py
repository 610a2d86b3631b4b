"""The dashboard, whose jobs wait at the step that a test names. No test then races a job, on any machine."""

import os
import time
from pathlib import Path

from semcont.cli import main
from semcont.engine.jobs import Jobs

HOLD = Path(os.environ["SEMCONT_HOME"]) / "hold"
take_step = Jobs._step


def step_unless_held(jobs, job):
    if job.progress and not job.cancelled and job.progress.doing == HOLD.read_text():
        time.sleep(0.05)
    else:
        take_step(jobs, job)


if __name__ == "__main__":
    HOLD.touch()
    Jobs._step = step_unless_held
    raise SystemExit(main())
