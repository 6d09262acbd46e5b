import unittest

from shipping import postage


class Postage(unittest.TestCase):
    def test_empty_order(self):
        self.assertEqual(postage(0), 5)

    def test_small_order(self):
        self.assertEqual(postage(12), 5)

    def test_just_below(self):
        self.assertEqual(postage(49), 5)

    def test_at_the_limit(self):
        self.assertEqual(postage(50), 0)

    def test_large_order(self):
        self.assertEqual(postage(120), 0)
