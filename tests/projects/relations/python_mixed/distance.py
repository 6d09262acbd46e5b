def distance(x1: int, y1: int, x2: int, y2: int) -> int:
    across = abs(x2 - x1)
    return across + abs(y2 - x1)


def unit():
    return 2
