CASES = ["5", "1\n2 4 6", "3\n3 3 8", "5\n1 3 5 7 9", "10\n2 4", "4\n1 2 2 3 4 4 6 8"]


def generate(random):
    numbers = sorted(random.randint(-9, 20) for _ in range(random.randint(0, 15)))
    return f"{random.randint(-10, 21)}\n" + " ".join(map(str, numbers))
