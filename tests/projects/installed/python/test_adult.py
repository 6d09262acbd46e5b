import unittest

from adult import is_adult


class Adult(unittest.TestCase):
    def test_from_18(self) -> None:
        self.assertEqual([is_adult(age) for age in (17, 18, 40)], [False, True, True])
