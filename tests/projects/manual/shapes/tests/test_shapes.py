from rates import scale
from shapes import perimeter


def test_area():
    assert scale(3) > 3


def test_point():
    assert perimeter(0) == 0


def test_unit():
    assert perimeter(1) == 4


def test_large():
    assert perimeter(10) == 40
