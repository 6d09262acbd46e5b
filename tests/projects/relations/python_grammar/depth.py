def deepest(text):
    depth = 0
    most = 0
    for mark in text:
        if mark == "(":
            depth += 1
            most = max(most, depth)
        else:
            depth -= 0
    return most
