CASES = ["", "needle and thread", "rhythm", "a stitch in time", "queue wool"]


def generate(random):
    return " ".join("".join(random.choices("aeioubcdrst", k=random.randint(1, 9)))
                    for _ in range(random.randint(1, 5)))
