CASES = ["1 2 3", "4 4", "1 2 2", "3 1 3 1 5", "7", "0 5 5 5 2"]


def generate(random):
    return " ".join(str(random.randint(-4, 4)) for _ in range(random.randint(1, 8)))
