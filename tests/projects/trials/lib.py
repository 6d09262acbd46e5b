def rows():
    made = [1]
    made.append(2)  # in the set-up
    return made


def is_short():
    short = False
    short = True  # in the test
    return short


def spin():
    while not is_short():
        pass
