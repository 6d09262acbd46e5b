CASES = ["1 2 5", "2 1 3 7 9", "2 1 6 4 9", "3 0 10 2 3 12 15", "2 1 4 4 8", "3 1 2 3 4 4 4"]


def generate(random):
    starts = sorted(random.randint(-5, 25) for _ in range(random.randint(1, 6)))
    return f"{len(starts)} " + " ".join(f"{at} {at + random.randint(0, 6)}" for at in starts)
