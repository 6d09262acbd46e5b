CASES = ["2000 2001", "1900 1901", "2023 2023", "1996 2005", "2019 2021", "2100 2104"]


def generate(random):
    start = random.randint(1880, 2120)
    return f"{start} {start + random.randint(0, 30)}"
