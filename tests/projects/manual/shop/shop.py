"""A shop."""


def label(item):
    return "many" if item["count"] > 3 else "few"


class Cart:
    # Each item is a price.
    def add(self, price):
        self.items.append(price)

    def __init__(self):
        self.items = []

    def total(self):
        return sum(self.items)
