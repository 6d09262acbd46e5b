import unittest

from shop import Cart, label


class Shop(unittest.TestCase):
    def test_label(self):
        self.assertEqual(label({"count": 1}), "few")

    def test_cart(self):
        cart = Cart()
        cart.add(1)
        cart.add(20)
        self.assertEqual(len(cart.items), 2)
