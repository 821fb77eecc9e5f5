from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "examples"


def test_the_inputs_of_a_measurement_are_inferred(python):
    lines = [
        line.replace(",", "").split() for line in python(EXAMPLES / "calibration.py").splitlines()
    ]
    for (_, mean, _, _, sd), truth in zip(lines, (10, 0.6), strict=True):
        assert abs(float(mean) - truth) < 2 * float(sd) < 0.1 * truth


def test_two_ranks(python):
    assert python(HERE / "on_two_ranks.py", ranks=2).count("passed") == 2


@pytest.mark.parametrize(
    ("script", "ranks", "truth"), [("surrogate.py", 0, 0.7475), ("ranks.py", 2, 0.9975)]
)
def test_the_examples(python, script, ranks, truth):
    mean = float(python(EXAMPLES / script, ranks).split()[1].rstrip(","))
    assert mean == pytest.approx(truth, abs=0.01)
