CASES = ["0", "0.5", "1", "-1.25", "2", "3"]


def generate(random):
    return f"{random.uniform(-4, 4):.2f}"
