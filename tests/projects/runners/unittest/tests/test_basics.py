import asyncio
import unittest

from hypothesis import given, strategies

import lib


class Hooks(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        cls.log = ["class"]

    async def asyncSetUp(self):
        self.log.append("each")

    async def test_awaits(self):
        await asyncio.sleep(0)
        self.assertEqual(self.log, ["class", "each"])


class Basics(unittest.TestCase):
    def test_doubles(self):
        self.assertEqual(lib.double(2), 4)

    def test_changes_state(self):
        self.assertEqual(lib.remember(0), 1)

    @unittest.skip("it is no probe")
    def test_is_skipped(self):
        self.fail()

    @unittest.expectedFailure
    def test_is_known_to_fail(self):
        self.fail()

    def test_limit(self):
        self.assertEqual(lib.limit, 3)

    def test_fresh(self):
        self.assertEqual(next(lib.visits), 1)

    @given(strategies.integers(0, 49))
    def test_property(self, number):
        self.assertLessEqual(lib.clamp(901 if number == 20 else 1), 900)
