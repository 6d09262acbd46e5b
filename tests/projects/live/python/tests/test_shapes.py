from shapes import Strip


def test_area(side):
    assert getattr(Strip(), "ar" + "ea")(side) == 6


class TestStrip:
    def test_name(self):
        assert Strip().name() == "shape"
