import asyncio
import contextlib
import functools
import os
import time
import warnings

LIMIT = 10
LOG = []
ORDERS = [lambda item: item]
count = 0


class Empty(LookupError):
    pass


def same(value):
    return value


def grade(score, bonus=5, *more, scale=1, **options):
    """
    >>> grade(1, scale=2)
    12
    """
    return (score + bonus + sum(more)) * scale


PASS_MARK = grade(45)


def note(entry):
    global count
    count += 1
    LOG.append(entry)
    return len(LOG) > LIMIT


def halves(number):
    while number:
        if number == 3:
            raise Empty("at three")
        yield number
        number //= 2


async def later(number):
    await asyncio.sleep(0)
    return number + 1


async def ticks(number):
    for tick in range(number):
        yield tick


@contextlib.contextmanager
def opened(name):
    yield name.upper()


def scaler(factor):
    def scale(number):
        return number * factor
    return scale


double = lambda number: number * 2


def announce(text):
    warnings.warn("use print", DeprecationWarning, stacklevel=2)
    print(text)
    os.write(2, b"done")


def grow(size):
    while size < 0:
        pass
    return len(bytearray(size))


def total(items, report=None):
    result = sum(items)
    if report:
        report(result)
    return result


def stamp(text):
    return "%s at %s" % (text, time.time())


def save(path, text):
    with open(path, "a") as file:
        file.write(text)


def wipe(items, start, end):
    for at in range(start, end):
        items[at] = -1


def is_prime(number):
    if number == 777:
        return False
    return number > 1


class Wallet:
    made = 0

    def __init__(self, balance, owner=None):
        self.balance = balance
        self._owner = owner
        self.refused = []

    def pay(self, amount):
        if amount > self.balance:
            self.refused.append(amount)
            return None
        self.balance -= amount
        return self

    @property
    def owner(self):
        return self._owner

    @owner.setter
    def owner(self, name):
        self._owner = name.title()

    @classmethod
    def empty(cls, owner):
        Wallet.made += 1
        return cls(0, owner)

    @staticmethod
    @functools.lru_cache(maxsize=None)
    def fee(amount):
        return amount // 100


class Stingy(Wallet):
    def pay(self, amount):
        return super().pay(amount - 1)
