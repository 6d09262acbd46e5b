CASES = ["5 2", "4 0", "6 6", "7 1", "10 3", "8 5"]


def generate(random):
    n = random.randint(0, 18)
    return f"{n} {random.randint(0, n)}"
