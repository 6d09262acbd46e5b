CASES = ["0 0 3 4", "1 2 4 6", "5 1 2 7", "-1 -3 1 3", "2 2 2 2", "3 9 0 0"]


def generate(random):
    return " ".join(str(random.randint(-20, 20)) for _ in range(4))
