CASES = ["12 18", "7 3", "100 75", "5 5", "9 28", "1 8"]


def generate(random):
    return f"{random.randint(1, 200)} {random.randint(1, 200)}"
