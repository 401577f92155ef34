"""Help, and what a slip of the finger gets."""

import pytest
from harness import tool


@pytest.mark.parametrize(
    "words, guess",
    [
        ("reprot", "report"),
        ("exprt", "export"),
        ("rnu", "run"),
        ("rep", "report"),
        ("report --jsno", "--json"),
        ("report -json", "--json"),
        ("report --devise=0", "--device"),
        ("run --mockgpu", "--mock-gpu"),
        ("export speedscoop trace", "speedscope"),
    ],
)
def test_a_slip_gets_the_nearest_match(words, guess):
    assert tool(*words.split(), status=2).stderr.endswith(f"; did you mean {guess}?\n")


@pytest.mark.parametrize("words", ["banana", "x" * 5000, "report --banana", "report --", "export banana trace"])
def test_what_is_near_nothing_gets_no_guess(words):
    (line,) = tool(*words.split(), status=2).stderr.splitlines()
    assert "did you mean" not in line


@pytest.mark.parametrize(
    "words", ["html -o", "pack -o", "export folded -o", "doctor -o", "report --suppressions", "check --baseline"]
)
def test_an_empty_path_is_refused_by_its_option(words):
    assert tool(*words.split(), "", status=2).stderr.endswith(" needs a path\n")
