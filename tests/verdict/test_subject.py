"""What is said of a map, and of the model, when one thing in the scene changes."""

import numpy as np
import pytest
from scipy import ndimage

from semcont.tasks.values import Values
from semcont.verdict.continuity import continuity
from semcont.verdict.subject import Scene, Story
from semcont.verdict.terms import OF_CLASSES

STEPS = np.linspace(0, 1, 9)
BACKGROUND = Story("stay", "while the background changed", "the background")
MOVE, REMOVE = Story("follow", "as it moved", "where the subject is"), Story("leave", "as it was erased", "")
SURE, LOST = np.full(9, 0.9), 0.9 - 0.8 * STEPS


def squares(way=0, side=16, left=8):
    places = np.zeros((9, 64, 64), bool)
    for place, start in zip(places, (left + way * STEPS).round().astype(int), strict=True):
        place[32 - side // 2 : 32 + side // 2, start : start + side] = True
    return places


def blobs(way=0, left=8):
    return ndimage.gaussian_filter(squares(way, left=left).astype(float), (0, 4, 4))


def scene(story, shown, places=None, terms=OF_CLASSES):
    return Scene(story, "the bird", squares() if places is None else places, "toucan", shown, terms, 1000)


@pytest.mark.parametrize(
    ("found", "maps", "words", "as_it_should"),
    [
        (
            scene(BACKGROUND, SURE),
            blobs(),
            "stayed on the bird while the background changed, and so did the model",
            True,
        ),
        (scene(BACKGROUND, SURE), blobs(30), "left the bird while the background changed, though the model", False),
        (scene(BACKGROUND, LOST), blobs(30), "left the bird while the background changed, as the model's", None),
        (scene(BACKGROUND, LOST), blobs(left=44), "off the bird from the start, and the model too", None),
        (scene(MOVE, SURE, squares(24)), blobs(24), "followed the bird as it moved", True),
        (scene(MOVE, SURE, squares(24)), blobs(), "did not follow the bird", False),
        (scene(MOVE, SURE, squares(10, side=40)), blobs(left=24), "did not follow the bird", False),
        (scene(REMOVE, LOST), blobs() * (1.1 - STEPS)[:, None, None], "let go of the bird as it was erased", True),
        (scene(REMOVE, LOST), blobs(), "stayed where the bird had been", False),
        (scene(REMOVE, SURE), blobs(), "stayed where the bird had been", None),
        (scene(BACKGROUND, LOST, terms=Values.terms), blobs(30), "left the bird while the background changed.", None),
    ],
)
def test_what_the_map_did(found, maps, words, as_it_should):
    placement = found.placement(maps)
    assert words in placement.sentence and placement.as_it_should is as_it_should


def test_nothing_is_said_where_no_map_could_miss_the_subject():
    assert scene(BACKGROUND, SURE, squares(side=60, left=2)).placement(blobs()) is None


def test_findings_about_the_model():
    assert "depends on the background, since toucan falls from 90.0% to 10.0%" in scene(BACKGROUND, LOST).finding
    assert "needs little of the bird" in scene(REMOVE, SURE).finding
    assert scene(BACKGROUND, SURE).finding == scene(REMOVE, LOST).finding == ""


def test_a_map_that_goes_with_a_model_that_follows_the_background_is_not_blamed():
    shown = 0.9 - 0.8 * np.sin(2.6 * STEPS)  # it loses the class, and then finds some of it again
    maps = blobs() + (0.9 - shown)[:, None, None] * blobs(left=44)
    along = ({"honest": maps}, STEPS, np.log(shown / (1 - shown)))
    told = continuity(*along, scene=scene(BACKGROUND, shown))
    assert continuity(*along)["honest"].fall_back > 0.4 and told["honest"].fall_back == 0
    assert "A finding about your model" in told.answer.sentence
    assert told["honest"].sentence.endswith(told["honest"].on_subject)
