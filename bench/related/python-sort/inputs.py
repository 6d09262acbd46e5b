CASES = ["1 2 3", "3 1 2", "5", "2 2 1", "0 4 -1 3", "1 9 8 7"]


def generate(random):
    return " ".join(str(random.randint(-20, 20)) for _ in range(random.randint(1, 8)))
