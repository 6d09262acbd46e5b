from distance import distance, unit


def test_along_one_axis():
    assert distance(0, 0, unit(), 0) == 1
