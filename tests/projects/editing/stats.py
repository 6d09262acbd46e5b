def median(x: int, y: int, z: int) -> int:
    if y < z:
        if x < y:
            return y
        if x < z:
            return x
        return z
    if x > y:
        return y
    if x > z:
        return x
    return z


def spread(low: int, high: int) -> int:
    return high - low
