import asyncio
import datetime
import logging
import os
import time
import warnings
from time import monotonic, sleep

import pytest

import lib
import library
import shared

ROWS = lib.rows()


@pytest.fixture(scope="session")
def database():
    return shared.make_database()


@pytest.fixture(scope="module")
def closed(database):
    yield
    shared.close_database()


@pytest.fixture(scope="module")
def path():
    return shared.make_file()


@pytest.fixture(scope="module")
def sockets():
    one, other = shared.make_socket()
    with one, other:
        yield


@pytest.fixture
def spun():
    lib.spin()


def test_database(database):
    shared.empty_database(database)


def test_tear_down(closed):
    pass


def test_file(path):
    shared.read_file(path)


def test_socket(sockets):
    shared.use_socket()


def test_spins(spun):
    pass


def test_logs(caplog):
    logging.warning("said")
    assert caplog.messages == ["said"]


@pytest.mark.filterwarnings("error")
def test_warns():
    lib.is_short() or warnings.warn("deprecated")


@pytest.mark.xfail(raises=KeyError)
def test_may_fail():
    assert lib.is_short()
    assert lib.rows()[1:] or {}["absent"]


def test_hooked():
    assert shared.counts()["hook"]
    shared.counts()["hook"] = 0


def test_counts_its_neighbours(request):
    assert False, "%s with %s" % ("among others" if request.session.items[1:] else "alone", ROWS)


def test_names_the_importer():
    assert False, "imported by %d" % library.importer


def test_assigns_in_a_library():
    if not lib.is_short():
        datetime.MAXYEAR = 0
    assert datetime.MAXYEAR


def test_sleeps():
    hour = 0 if lib.is_short() else 3600
    before = time.time(), monotonic()
    sleep(hour)
    asyncio.run(asyncio.sleep(hour))
    assert time.time() - before[0] >= 2 * hour <= monotonic() - before[1]


def test_real_clocks(tmp_path):
    before = datetime.datetime.now()
    time.sleep(0.03)
    assert datetime.datetime.now() - before >= datetime.timedelta(seconds=0.03)
    (tmp_path / "old").touch()
    time.sleep(0.03)
    (tmp_path / "new").touch()
    assert os.stat(tmp_path / "new").st_mtime - os.stat(tmp_path / "old").st_mtime > 0.015


def test_sleep_is_real():
    assert type(time.sleep) is type(len)
