CASES = ["0 5 3 5", "0 9 2 3", "4 2 0 3", "1 4 1 4", "3 6 0 5", "-4 3 -6 10"]


def generate(random):
    return " ".join(f"{random.randint(-9, 9)} {random.randint(0, 12)}" for _ in range(2))
