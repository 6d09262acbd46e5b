CASES = ["1 2 3", "4 5 pop 6", "7 pop", "pop 8", "1 pop pop 2 3 pop", "9 0 pop 0"]


def generate(random):
    return " ".join(random.choice(["pop", str(random.randint(-9, 9))])
                    for _ in range(random.randint(1, 12)))
