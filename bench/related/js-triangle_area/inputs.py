CASES = ["0 0 4 0 0 3", "1 1 3 2 2 5", "0 0 1 1 2 2", "2 3 5 1 4 6", "-1 0 2 2 1 -3", "0 0 0 2 5 0"]


def generate(random):
    return " ".join(str(random.randint(-9, 9)) for _ in range(6))
