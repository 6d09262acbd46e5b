import pytest

import lib


@pytest.mark.parametrize("age, adult", [(17, False), (18, True), (19, True)])
def test_judges(age, adult):
    assert lib.is_adult(age) == adult
