RATE = 2


def scale(size):
    return size * RATE
