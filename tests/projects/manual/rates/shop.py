RATE = 2


# The price with tax.
def gross(net: int):
    return net * RATE + net
