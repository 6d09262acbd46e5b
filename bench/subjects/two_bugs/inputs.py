CASES = ["b 0", "b 1", "b 6", "b 37", "d 0", "d 000", "d 101", "d 110010"]


def generate(random):
    number = random.randint(0, 2 ** random.randint(1, 20))
    return random.choice([f"b {number}", f"d {number:b}"])
