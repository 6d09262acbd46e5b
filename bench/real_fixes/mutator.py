"""One-line slips in source text. It works on tokens, and knows nothing of darn's operators.

Each pattern undoes a kind of fix, and is as frequent as that kind is: the first ten among the
one-statement fixes of TSSB-3M (Richter and Wehrheim), and the last two among the one-line fixes of
well-known libraries. Most real fixes fit no pattern.
"""

import keyword
import re
from dataclasses import dataclass
from typing import Callable, Iterator

C_LIKE_SKIPPED = r"//[^\n]*|/\*.*?\*/|^[ \t]*\#(?:\\\n|[^\n])*|`(?:\\.|[^`\\])*`"
SKIPPED = {"c": C_LIKE_SKIPPED, "javascript": C_LIKE_SKIPPED,
           "python": r"\#[^\n]*|\"{3}.*?\"{3}|'{3}.*?'{3}"}
TOKEN = (r"(?P<string>\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*')|(?P<number>\d[\w.]*)"
         r"|(?P<name>[A-Za-z_$][\w$]*)|(?P<sign>\.{3}|->|=>|[-+*/%&|^<>=!]+|\S)")
KEYWORDS = {*keyword.kwlist, *"""auto bool case catch char const default delete do double enum
    export extends extern false float function goto inline instanceof int let long new null of short
    signed sizeof static struct switch throw true typedef typeof undefined union unsigned var void
    volatile""".split()}
DECLARING = {"def", "class", "function", "const", "let", "var", "struct", "enum", "import", "from"}
OPERATORS = [("+", "-"), ("*", "/"), ("<", "<=", ">", ">="), ("==", "!="), ("===", "!=="),
             ("&&", "||"), ("and", "or"), ("+=", "-="), ("<<", ">>")]
CONNECTIVES = ("&&", "||", "and", "or")
NEARBY_TOKENS = 120


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Splice:
    start: int
    end: int
    texts: list[str]  # any one of them may take the place


class Code:
    def __init__(self, text: str, language: str):
        self.text = text
        matches = re.finditer(f"{SKIPPED[language]}|{TOKEN}", text, re.S | re.M)
        self.tokens = [Token("keyword" if found[0] in KEYWORDS else found.lastgroup, found[0],
                             *found.span()) for found in matches if found.lastgroup]

    def at(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def role(self, index: int) -> str:
        token = self.tokens[index]
        if token.kind != "name":
            return token.kind
        if self.at(index - 1) in DECLARING:
            return "declared"
        is_member, is_called = self.at(index - 1) in (".", "->"), self.at(index + 1) == "("
        if is_member:
            return "method" if is_called else "attribute"
        return "function" if is_called else "variable"

    def others(self, index: int, *roles: str) -> Iterator[Splice]:
        """A token as any nearby one that has one of the roles."""
        near = range(max(0, index - NEARBY_TOKENS), min(len(self.tokens), index + NEARBY_TOKENS))
        texts = {self.at(other) for other in near if self.role(other) in roles} - {self.at(index)}
        yield self.splice(index, index, sorted(texts))

    def splice(self, first: int, last: int, texts: list[str]) -> Splice:
        return Splice(self.tokens[first].start, self.tokens[last].end, texts)

    def removal(self, first: int, last: int) -> Splice:
        """With the space before it."""
        return Splice(self.tokens[first - 1].end, self.tokens[last].end, [""])

    def level(self, index: int) -> list[int]:
        """The tokens after one that are outside any further brackets, up to the bracket that closes
        around it or the end of the line."""
        found, depth = [], 0
        line_end = (self.text + "\n").index("\n", self.tokens[index].end)
        for other in range(index + 1, len(self.tokens)):
            if self.tokens[other].start > line_end or depth < 0:
                break
            depth -= self.at(other) in ")]}"
            found += [other] * (depth <= 0)
            depth += self.at(other) in "([{"
        return found

    def call(self, index: int) -> tuple[list[int], int] | None:
        """The commas and the closing bracket of a call within one line."""
        if self.role(index) not in ("function", "method"):
            return None
        inside = self.level(index + 1)
        opened = sum(self.at(other) == "(" for other in inside)
        if sum(self.at(other) == ")" for other in inside) <= opened or self.at(inside[-1]) != ")":
            return None
        return [other for other in inside if self.at(other) == ","], inside[-1]


def identifier(code: Code, index: int) -> Iterator[Splice]:
    if code.role(index) == "variable":
        yield from code.others(index, "variable")


def operand(code: Code, index: int) -> Iterator[Splice]:
    if code.role(index) in ("variable", "number") and any(code.at(index - 1) in signs
                                                          for signs in OPERATORS):
        yield from code.others(index, "variable", "number")


def argument(code: Code, index: int) -> Iterator[Splice]:
    commas, end = code.call(index) or ([], index + 2)
    if end > index + 2:
        yield code.removal(commas[-1] if commas else index + 2, end - 1)


def function(code: Code, index: int) -> Iterator[Splice]:
    if code.role(index) in ("function", "method"):
        yield from code.others(index, code.role(index))


def number(code: Code, index: int) -> Iterator[Splice]:
    if re.fullmatch(r"0|[1-9]\d*", code.at(index)):
        value = int(code.at(index))
        values = {value + 1, abs(value - 1), value * 2, value * 10, 0} - {value}
        yield code.splice(index, index, list(map(str, sorted(values))))


def wrapper(code: Code, index: int) -> Iterator[Splice]:
    commas, end = code.call(index) or ([], index + 2)
    if code.role(index) == "function" and not commas and end > index + 2:
        yield code.splice(index, end, [code.text[code.tokens[index + 2].start:
                                                 code.tokens[end - 1].end]])


def attribute(code: Code, index: int) -> Iterator[Splice]:
    if code.role(index) == "attribute":
        yield from code.others(index, "attribute")


def clause(code: Code, index: int) -> Iterator[Splice]:
    if code.at(index) not in CONNECTIVES:
        return
    last, depth = index, 0
    for other in code.level(index):
        depth += (code.at(other) in "([{") - (code.at(other) in ")]}")
        if depth < 0 or code.at(other) in (*CONNECTIVES, ",", ";", ":", "?", "else", "\\"):
            break
        last = other
    if last > index and depth <= 0:
        yield code.removal(index, last)


def method(code: Code, index: int) -> Iterator[Splice]:
    found = code.call(index)
    if found and code.role(index) == "method":
        yield code.splice(index - 1, found[1], [""])


def operator(code: Code, index: int) -> Iterator[Splice]:
    token = code.tokens[index]
    for signs in OPERATORS:
        if token.text in signs and code.text[token.start - 1] == code.text[token.end:][:1] == " ":
            yield code.splice(index, index, [sign for sign in signs if sign != token.text])


def statement(code: Code, index: int) -> Iterator[Splice]:
    """An assignment or a call that has a line to itself."""
    start = code.text.rfind("\n", 0, code.tokens[index].start) + 1
    line = re.compile(r"[ \t]+([\w.>\[\]-]+ [-+|]?= [^\n]*[^\s,(\[{\\]|[\w.>-]+\([^\n]*\);?)\n")
    found = line.match(code.text, start)
    if found and found.start(1) == code.tokens[index].start and code.tokens[index].kind == "name":
        yield Splice(start, found.end(), [""])


def string(code: Code, index: int) -> Iterator[Splice]:
    token = code.tokens[index]
    if token.kind == "string" and "\\" not in token.text:
        yield code.splice(index, index, [token.text[:lost] + token.text[lost + 1:]
                                         for lost in range(1, len(token.text) - 1)])


Pattern = Callable[[Code, int], Iterator[Splice]]
SHARES: dict[Pattern, float] = {
    identifier: 7.1, operand: 5.0, argument: 4.2, function: 4.0, number: 3.4, wrapper: 3.3,
    attribute: 3.1, clause: 2.2, method: 1.8, operator: 0.9, statement: 13.1, string: 8.2}


def splices(code: Code, pattern: Pattern, index: int) -> list[Splice]:
    """What the pattern can do at a token, within one line."""
    return [splice for splice in pattern(code, index)
            if splice.texts and "\n" not in code.text[splice.start:splice.end].removesuffix("\n")]
