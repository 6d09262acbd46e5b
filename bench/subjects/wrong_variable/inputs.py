CASES = ["0 0 4 4\n2 2 6 6", "0 0 2 2\n5 5 7 7", "1 3 9 8\n0 0 5 5", "0 0 10 10\n1 4 3 9",
         "0 0 6 5\n4 1 9 3", "0 0 5 2\n1 6 4 8"]


def generate(random):
    def rectangle():
        left, bottom = random.randint(-4, 6), random.randint(-4, 6)
        return f"{left} {bottom} {left + random.randint(1, 9)} {bottom + random.randint(1, 9)}"

    return f"{rectangle()}\n{rectangle()}"
