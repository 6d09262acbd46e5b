import unittest

from stats import median, spread


class Stats(unittest.TestCase):
    def test_rising(self):
        self.assertEqual(median(1, 2, 3), 2)

    def test_falling(self):
        self.assertEqual(median(9, 7, 4), 7)

    def test_middle_first(self):
        self.assertEqual(median(5, 1, 8), 5)
        self.assertEqual(median(4, 6, 0), 4)

    def test_middle_last(self):
        self.assertEqual(median(9, 1, 6), 6)
        self.assertEqual(median(0, 8, 3), 3)

    def test_spread(self):
        self.assertEqual(spread(3, 10), 7)
        self.assertEqual(spread(-1, 1), 2)
