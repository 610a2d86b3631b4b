"""The order in which a sentence's words and signs are drawn."""

import pytest

from semcont.core.drawing import Word
from semcont.report.lettering import HEIGHT, WIDTH, display_order, lettered

FILM, GOOD = "\u05e1\u05e8\u05d8", "\u05d8\u05d5\u05d1"  # Hebrew


@pytest.mark.parametrize(
    ("pieces", "is_rtl", "order", "backwards"),
    [
        ("a| |film|!", False, [0, 1, 2, 3], []),
        (f"{FILM}| |{GOOD}|!", True, [3, 2, 1, 0], [0, 1, 2, 3]),
        (f"a| |{FILM}|,| |{GOOD}|.", False, [0, 1, 5, 4, 3, 2, 6], [2, 3, 4, 5]),
        (f"{FILM}| |(|Part|,| |2|)", True, [7, 3, 4, 5, 6, 2, 1, 0], [0, 1, 2, 7]),
        (f"{GOOD}| |50|%", True, [2, 3, 1, 0], [0, 1]),
    ],
)
def test_a_run_against_the_sentence_keeps_its_numbers_and_signs(pieces, is_rtl, order, backwards):
    assert display_order(pieces.split("|"), is_rtl) == [(number, number in backwards) for number in order]


@pytest.mark.parametrize(
    "words", [[], [Word("", "", "")], [Word("\u202e", "\u202e", "\n")], [Word("", "a", "." * 400)]], ids=range(4)
)
def test_an_odd_sentence_is_drawn(words):
    assert lettered(words, [None] * len(words)).size == (WIDTH, HEIGHT)
