"""The words that semcont uses."""

from semcont.verdict.label import LOOSE, STEADY
from semcont.verdict.terms import Terms

TERMS = {
    "explainer": "A method, such as LIME, that shows which parts of an input led a model to its answer.",
    "map": "What an explainer gives: a number for each part of the input, shown as colour. Also called a heatmap.",
    "series": "One input, changed a little more at each step.",
    "frame": "One input of a series. The first, unchanged one is the reference.",
    "variation": "The way in which a series changes, such as rotating or adding typos.",
    "theta": "How far along the series a frame is, such as its angle. Written \u03b8.",
    "confidence": "The probability that the model gives to the class that is explained.",
    "whole change": "The furthest that a map gets from the first frame's map. Jumps are given as shares of it.",
    "jump": "A large change in the map between two nearly equal inputs, where the model itself hardly changes.",
    "witness": "The two inputs on either side of a jump, with their two maps.",
    "fall-back": "How far a map comes back towards the first one, while the input goes on moving away.",
    "continuous": f"Similar inputs get similar maps: no jump or fall-back reaches {STEADY:.0%} of the whole change.",
    "partly continuous": f"The worst jump or fall-back is from {STEADY:.0%} to {LOOSE:.0%} of the whole change.",
    "not continuous": f"A jump or a fall-back reaches {LOOSE:.0%} of the whole change.",
    "cannot tell": "The series is too short or too coarse, or the map changes too little, to judge.",
    "borderline": "So near a threshold that another seed or step count may give the next label.",
    "trusted": "At least partly continuous, and also faithful, about this class, and repeatable.",
    "merit": "How true a map is to the model, from -1 to 1: the mean of its fidelity and its specificity.",
    "fidelity": "How well a map foretells what hiding parts of the input does to the model's score.",
    "specificity": "How well a map changes as the model does, when it is asked about something else.",
    "faithful": "Its merit is clear of what a map gets that ignores the model.",
    "about this class": "Asked about another class, the explainer gives another map, as the model would.",
    "repeatable": "With another seed, the explainer gives much the same map.",
    "seed": "The number that fixes an explainer's random choices. The same seed gives the same map.",
    "noise floor": "How much a map changes through its random choices alone. Smaller changes mean nothing.",
    "control": "A map that never asks the model. It shows what can be scored without explaining anything.",
    "impostor": "Something that looks like an explainer, but whose maps do not come from the model.",
    "window": "The stretch of the series that is scored, from the first frame on.",
    "normalisation": "Scaling each map to 0..1 before two are compared, so that only their patterns count.",
}


def words_for(terms: Terms | None) -> dict[str, str]:
    """Other tasks have no classes, and no confidence."""
    if terms is None or terms.are_log_odds:
        return TERMS
    this = f"this {terms.subject}"
    kept = {name: meaning.replace("this class", this) for name, meaning in TERMS.items() if "class" not in name}
    del kept["confidence"]
    return kept | {f"about {this}": f"Asked {terms.rival}, the explainer gives another map."}
