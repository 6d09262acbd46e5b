CASES = ["10:15 20", "23:50 45", "08:55 10", "12:00 0", "06:30 600", "21:59 128"]


def generate(random):
    return f"{random.randint(0, 23):02}:{random.randint(0, 59):02} {random.randint(0, 3000)}"
