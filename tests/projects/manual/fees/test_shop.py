import unittest

from shop import adult, fee


class Shop(unittest.TestCase):
    def test_all(self):
        self.assertTrue(adult(18) and not adult(3) and fee(5))
