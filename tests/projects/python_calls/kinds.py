"""Classes of many kinds."""
import collections
import dataclasses
import enum
import typing

NOTHING = object()
Point = collections.namedtuple("Point", "x y")


class Colour(enum.Enum):
    RED = 1


@dataclasses.dataclass(frozen=True)
class Price:
    cents: int
    currency: str = "EUR"


class Slotted:
    __slots__ = ("size", "__secret", "unset", "__call__")

    def __init__(self, size):
        self.__call__ = len
        self.size = self.__secret = size * 2


class Document(dict):
    def __init__(self, value, number):
        super().__init__(value)
        self.number = number


class Name(str):
    pass


class Link(typing.Generic[typing.TypeVar("T")]):
    def __init__(self, next=None):
        self.next = next


class Refusal(Exception):
    def __init__(self, code, why):
        super().__init__("%d: %s" % (code, why))
        self.code = code


class Touchy:
    """Nothing but its own test may ask anything of it."""

    def __init__(self):
        vars(self)["value"] = 1

    def refuse(self, *_):
        raise SystemExit("it was touched")

    __getattr__ = __setattr__ = __reduce_ex__ = __repr__ = __iter__ = __len__ = __eq__ = refuse
    __hash__ = None
