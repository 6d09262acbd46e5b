import array
import asyncio
import collections
import datetime
import decimal
import fractions
import inspect
import io
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import types
import unittest
from unittest import mock
from xml.etree import ElementTree

import kinds
import shop


def ring():
    first = kinds.Link()
    first.next = kinds.Link(first)
    return first


def holding_itself():
    items = [1]
    items.append({"all": items})
    return items


class Values(unittest.TestCase):
    def test_built_in(self):
        shared = [1]
        for value in (
                (True, 1, 1.0, -0.0, float("nan"), -float("inf"), 1 << 80, None),
                ["é\0\"\n\xa0", "\udcff", "\ud800", b"\0\xff", bytearray(b"a")],
                [{3, 1, 2}, frozenset("a"), set(), (), (1,)],
                {1: "a", (2, 3): {"$kind": "list"}},
                [shared, shared], holding_itself(), [range(1, 9, 2), slice(2), 1j, ...],
                [len, dict, os, os.path.join, re.compile("a+", re.I), re.search("b", "ab")],
                [lambda n: n + 1, lambda n: abs(n) > 2], shop.ORDERS):
            shop.same(value)

    def test_library(self):
        ordered = collections.OrderedDict(a=1, b=2)
        ordered.move_to_end("a")
        for value in (
                [ordered, collections.Counter("aa"), collections.defaultdict(list, a=[1]),
                 collections.deque([1], 3), types.SimpleNamespace(a=1)],
                [datetime.date(2020, 2, 29), datetime.timedelta(seconds=5), datetime.time(0, 5),
                 datetime.datetime(2020, 1, 1, 3, tzinfo=datetime.timezone.utc)],
                [decimal.Decimal("1.10"), fractions.Fraction(1, 3), pathlib.Path("a/b")],
                [io.StringIO("text"), array.array("i", [1]), KeyError("key")],
                ElementTree.fromstring("<a b='c'>d<e/></a>")):
            shop.same(value)

    def test_classes(self):
        for value in ([kinds.Point(1, 2), kinds.Colour.RED, kinds.Price(5), kinds.NOTHING],
                      kinds.Slotted(2), kinds.Document({"a": 1}, 7), kinds.Name("Ann"), ring(),
                      kinds.Refusal(4, "no"), kinds.Touchy()):
            shop.same(value)

    def test_large(self):
        deep = []
        for _ in range(500):
            deep = [deep]
        shop.same([7, list(range(100000)), "x" * 100000, 10 ** 5000, deep])


class Calls(unittest.TestCase):
    def test_grade(self):
        self.assertEqual(shop.grade(1), 6)
        self.assertEqual(shop.grade(1, 2, 3, scale=2, **{"by-name": 0}), 12)
        self.assertEqual(inspect.getfullargspec(shop.grade).args, ["score", "bonus"])

    def test_note(self):
        self.assertFalse(shop.note("a"))

    def test_lazy(self):
        async def drain():
            return [tick async for tick in shop.ticks(await shop.later(1))]

        self.assertTrue(inspect.isgeneratorfunction(shop.halves))
        self.assertTrue(inspect.iscoroutinefunction(shop.later))
        self.assertEqual(list(shop.halves(4)), [4, 2, 1])
        self.assertEqual(asyncio.run(drain()), [0, 1])
        with shop.opened("a") as name:
            self.assertEqual(name, "A")

    def test_nested(self):
        self.assertEqual(shop.scaler(3)(shop.double(1)), 6)

    def test_announce(self):
        with self.assertWarns(DeprecationWarning) as caught:
            shop.announce("hello")
        self.assertEqual(caught.filename, __file__)

    def test_grow(self):
        self.assertEqual(shop.grow(1), 1)

    def test_iterator(self):
        self.assertEqual(shop.total(number for number in (1, 2)), 3)

    def test_reports(self):
        seen, spy = [], mock.Mock()
        shop.total([1], lambda result: seen.append(result))
        shop.total([1], spy)
        spy.assert_called_once_with(1)

    def test_mocked(self):
        with mock.patch("time.time", return_value=5), mock.patch("builtins.open"), \
                mock.patch("os.write"), mock.patch("os.open"), mock.patch("json.dumps"):
            self.assertEqual(shop.stamp("a"), "a at 5")

    def test_save(self):
        with tempfile.TemporaryDirectory() as folder:
            shop.save(os.path.join(folder, "notes"), "a")

    def test_wipe(self):
        shop.wipe(list(range(1000)), 0, 300)
        shop.wipe(dict.fromkeys(range(1000)), 0, 300)

    def test_many(self):
        self.assertEqual(sum(map(shop.is_prime, range(1000))), 997)

    def test_child(self):
        subprocess.run([sys.executable, "-c", "import shop; shop.grow(8)"], check=True)

    def test_wallet(self):
        wallet = shop.Wallet(40)
        self.assertIs(wallet.pay(15), wallet)
        wallet.owner = "ann"
        self.assertEqual(wallet.owner, "Ann")
        self.assertEqual(shop.Stingy.empty("bo").pay(1).balance, 0)
        self.assertEqual(shop.Wallet.fee(250), 2)
