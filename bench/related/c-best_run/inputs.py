CASES = ["1 2 3", "-1 4", "2 -5 3 4", "-3 -2", "5 -1 2", "4 -9 1 -1 6"]


def generate(random):
    return " ".join(str(random.randint(-20, 20)) for _ in range(random.randint(1, 8)))
