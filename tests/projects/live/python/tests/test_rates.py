import pytest

import rates


@pytest.mark.parametrize("value", [1, 2])
def test_shift(value):
    assert rates.shift(value) == value + 1
