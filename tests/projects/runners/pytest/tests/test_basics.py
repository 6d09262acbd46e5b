import pytest
from hypothesis import given, strategies

import lib


@pytest.fixture(scope="module")
def log():
    entries = ["set up"]
    yield entries
    assert entries == ["set up", "body"]


class TestMethods:
    def test_has_fixtures(self, log, tmp_path, capsys):
        assert not hasattr(self, "used") and not list(tmp_path.iterdir())
        self.used = True
        (tmp_path / "file").touch()
        log.append("body")
        print("said")
        assert capsys.readouterr().out == "said\n"


def test_doubles():
    assert lib.double(2) == 4


@pytest.mark.parametrize("rows", [[[1]]])
def test_changes_state(rows):
    assert lib.remember(rows[0].pop()) == 1


@pytest.mark.skip
def test_is_skipped():
    assert False


@pytest.mark.xfail
def test_is_known_to_fail():
    assert False


def test_limit():
    assert lib.limit == 3


def test_fresh():
    assert next(lib.visits) == 1


@given(strategies.integers(0, 49))
def test_property(number):
    assert lib.clamp(901 if number == 20 else 1) <= 900
