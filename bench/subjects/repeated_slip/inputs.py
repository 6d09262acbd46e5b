CASES = ["20", "101 249", "499 501", "1999 3500", "100", "250 30", "500 2000", "100 250 500"]


def generate(random):
    def grams():
        return random.choice([100, 250, 500, 2000, random.randint(2, 6000)]) + random.randint(-1, 1)

    return " ".join(str(grams()) for _ in range(random.randint(1, 3)))
