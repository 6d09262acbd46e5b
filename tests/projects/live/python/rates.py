RATE = 2


def scale(value):
    return value * RATE


def shift(value):
    return value + 1
