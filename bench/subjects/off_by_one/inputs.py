CASES = ["5 2\n9 8 1 2 3", "5 3\n1 5 6 7 0", "3 3\n4 -1 2", "4 2\n1 2 3 9", "4 1\n-7 -3 -5 -2",
         "6 2\n-4 -9 -1 -2 -8 -6"]


def generate(random):
    readings = [random.randint(-20, 20) for _ in range(random.randint(1, 12))]
    return f"{len(readings)} {random.randint(1, len(readings))}\n" + " ".join(map(str, readings))
