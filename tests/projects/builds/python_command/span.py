def holds(low, high, value):
    return low <= value and value < high
