CASES = ["1 5 3", "4", "-3 -8", "2 -2", "7 7 9", "-1 -1 -6 -4"]


def generate(random):
    return " ".join(str(random.randint(-20, 20)) for _ in range(random.randint(1, 8)))
