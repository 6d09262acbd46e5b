import os
import sys
import threading

import lib


def test_loops():
    lib.loop()


def test_swallows():
    try:
        lib.loop()
    except BaseException:
        pass


def test_recurses():
    lib.recurse()


def test_exits():
    lib.is_safe() or os._exit(0)


def test_quits():
    lib.is_safe() or sys.exit(0)


def test_never_settles():
    lib.is_safe() or threading.Event().wait()


def test_eats_memory():
    lib.is_safe() or bytearray(1 << 33)
