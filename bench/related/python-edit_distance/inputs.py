CASES = ["cat cat", "cat cut", "scat cat", "a abc", "abc c", "flaw lawn"]


def generate(random):
    words = ("".join(random.choices("abc", k=random.randint(1, 6))) for _ in range(2))
    return " ".join(words)
