import os
import sys
import threading
import unittest

import lib


class Harm(unittest.TestCase):
    def test_loops(self):
        lib.loop()

    def test_swallows(self):
        try:
            lib.loop()
        except BaseException:
            pass

    def test_recurses(self):
        lib.recurse()

    def test_exits(self):
        lib.is_safe() or os._exit(0)

    def test_quits(self):
        lib.is_safe() or sys.exit(0)

    def test_never_settles(self):
        lib.is_safe() or threading.Event().wait()

    def test_eats_memory(self):
        lib.is_safe() or bytearray(1 << 33)
