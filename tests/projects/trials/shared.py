"""What the set-ups and tests of both runners do."""
import os
import socket
import sqlite3
import sys
import tempfile
import time

import lib


def counts():
    """They are where darn does not put them back after a trial."""
    return vars(sys).setdefault("counts", {})


def count(name):
    counts()[name] = counts().get(name, 0) + 1


def costly(name):
    count(name)
    end = time.process_time() + 0.015
    while time.process_time() < end:
        pass


def make_database():
    costly("database")
    database = sqlite3.connect(":memory:")
    database.execute("create table numbers (number)")
    database.executemany("insert into numbers values (?)", [(row,) for row in lib.rows()])
    return database


def empty_database(database):
    rows = database.execute("delete from numbers where 1").rowcount
    assert rows == 2 and lib.is_short(), "%d rows, %d set-ups" % (rows, counts()["database"])


def close_database():
    assert lib.is_short(), "in the tear-down"


def make_file():
    costly("file")
    path = os.path.join(tempfile.mkdtemp(), "text")
    with open(path, "w") as file:
        file.write("a")
    return path


def read_file(path):
    with open(path, "r+") as file:
        text = file.read()
        file.write("" if lib.is_short() else "b")
    assert False, "%s, %d set-ups" % (text, counts()["file"])


def make_socket():
    costly("socket")
    return socket.socketpair()


def use_socket():
    assert False, "%d set-ups" % counts()["socket"]
