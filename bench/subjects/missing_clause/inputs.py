CASES = ["2023 1 15", "2023 3 1", "2024 2 29", "2024 12 31", "1900 3 1", "2100 7 4", "2200 5 9",
         "2000 3 1", "1600 10 20", "2400 1 2"]


def generate(random):
    year = random.choice([random.randint(1583, 2999), 100 * random.randint(16, 29)])
    return f"{year} {random.randint(1, 12)} {random.randint(1, 28)}"
