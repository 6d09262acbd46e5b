CASES = ["1", "2", "30", "1000", "50000", "400000"]


def generate(random):
    return str(min(random.randint(0, 11 * 10 ** random.randint(1, 5)), 10 ** 6))
