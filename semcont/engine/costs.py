"""How much work a plan is. Progress bars and every estimate of time count with these."""

from semcont.core.explainer import Explainer
from semcont.engine.planning import Plan
from semcont.metrics import faithfulness
from semcont.metrics.label import FEWEST_STEPS

_OVERHEAD = 1.3  # masking and fitting, on top of the model's own time
ASSUMED_FRAMES = 10  # of a ready-made series that has not been read


def of_deletion(plan: Plan) -> int:
    return len(faithfulness.SHARES) * (1 + faithfulness.RIVALS) if plan.evidence.deletion else 0


def of_explainer(plan: Plan, explainer: Explainer, frames: int) -> int:
    """The model's passes for a series, with the evidence for its verdict. Bisection may need fewer."""
    added = plan.evidence.added_frames(explainer) if (plan.request.steps or 0) >= FEWEST_STEPS else 0
    maps = frames + added + plan.evidence.repeats(explainer)
    return max(1, explainer.cost) * maps + 2 * of_deletion(plan)  # the tests of trust take about as many


def seconds(plan: Plan, seconds_per_pass: float) -> float:
    frames = plan.request.steps + 1 if plan.request.steps else ASSUMED_FRAMES
    passes = sum(of_explainer(plan, explainer, frames) for explainer in plan.explainers.values())
    return _OVERHEAD * seconds_per_pass * (passes + len(plan.modality.controls) * of_deletion(plan))
