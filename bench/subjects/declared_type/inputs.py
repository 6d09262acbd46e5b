CASES = ["100 200", "1048576", "5000000 7000000 123", "2000000000 2000000000",
         "1500000000 1500000000 1500000000 42"]


def generate(random):
    return " ".join(str(random.randint(0, random.choice([10 ** 7, 2 ** 31 - 1])))
                    for _ in range(random.randint(1, 8)))
