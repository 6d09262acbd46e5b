import pytest
from lib import age_in, is_adult


@pytest.mark.parametrize("age, adult", [(17, False), (18, True), (40, True)])
def test_judges(age, adult):
    assert is_adult(age) == adult


@pytest.mark.parametrize("age", range(45))
def test_counts(age):
    assert age_in(2000 + age, 2000) == age
