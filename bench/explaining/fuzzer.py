"""Makes and mutates derivation trees. It shares no code with darn's own generator."""

import json
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Union

from scoring import ScoringError

NONTERMINAL = r"<[^<> ]+>"
MOST_EXPANSIONS = (8, 20, 60, 200)  # before a tree takes the shortest way out


class Tree:
    def __init__(self, rule: str, kids: tuple[Union["Tree", str], ...]) -> None:
        self.rule = rule
        self.kids = kids
        self.text: str = "".join(kid if isinstance(kid, str) else kid.text for kid in kids)

    def places(self, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], "Tree"]]:
        yield path, self
        for index, kid in enumerate(self.kids):
            if isinstance(kid, Tree):
                yield from kid.places((*path, index))

    def replaced(self, path: tuple[int, ...], new: "Tree") -> "Tree":
        if not path:
            return new
        kid = self.kids[path[0]]
        assert isinstance(kid, Tree)
        middle = kid.replaced(path[1:], new)
        return Tree(self.rule, (*self.kids[:path[0]], middle, *self.kids[path[0] + 1:]))


@dataclass(frozen=True)
class Term:
    text: str
    is_rule: bool


Rules = dict[str, list[list[Term]]]


def read_rules(path: Path) -> Rules:
    """Reads plain ISLa BNF with one rule on each line."""
    rules: Rules = {}
    for line in path.read_text().splitlines():
        name, separator, body = line.partition("::=")
        if not separator:
            continue
        alternatives: list[list[Term]] = [[]]
        for word in re.findall(rf'"(?:\\.|[^"\\])*"|{NONTERMINAL}|\|', body):
            if word == "|":
                alternatives.append([])
            else:
                is_rule = word.startswith("<")
                alternatives[-1].append(Term(word if is_rule else json.loads(word), is_rule))
        rules[name.strip()] = alternatives
    used = {term.text for body in rules.values() for terms in body for term in terms
            if term.is_rule}
    missing = (used | {"<start>"}) - set(rules)
    if missing:
        raise ScoringError(f"{path} does not define {min(missing)}")
    return rules


class Fuzzer:
    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules = rules
        self.random = random.Random(seed)
        self.depths = {name: math.inf for name in rules}
        for _ in rules:
            for name, body in rules.items():
                self.depths[name] = 1 + min(self._depth(terms) for terms in body)

    def _depth(self, terms: list[Term]) -> float:
        return max((self.depths[term.text] for term in terms if term.is_rule), default=0)

    def generate(self, rule: str = "<start>") -> Tree:
        """Each tree has a taste of its own, so that rare alternatives also come in clusters."""
        spread = self.random.choice((0, 1, 3))
        slope = self.random.choice((0, 0, 0, 3))
        weights: dict[str, list[float]] = {}
        room = self.random.choice(MOST_EXPANSIONS) + 2 * len(self.rules)

        def expand(name: str) -> Tree:
            nonlocal room
            room -= 1
            body = self.rules[name]
            if name not in weights:
                weights[name] = [math.exp(self.random.gauss(0, spread) + slope * (index == 0))
                                 for index in range(len(body))]
            odds = [weight if room > 0 or self._depth(terms) < self.depths[name] else 0
                    for terms, weight in zip(body, weights[name])]
            terms = self.random.choices(body, odds)[0]
            # Filling in a random order keeps the last terms from always finding no room.
            kids: dict[int, Union[Tree, str]] = {
                index: expand(terms[index].text) if terms[index].is_rule else terms[index].text
                for index in self.random.sample(range(len(terms)), len(terms))}
            return Tree(name, tuple(kids[index] for index in range(len(terms))))

        return expand(rule)

    def mutate(self, tree: Tree) -> Tree:
        """Replaces one subtree, other than the whole, by a new one or by a copy of another."""
        places = [(path, kid) for path, kid in tree.places() if kid.text != tree.text]
        places = places or list(tree.places())
        rule = self.random.choice(sorted({kid.rule for _, kid in places}))
        alike = [(path, kid) for path, kid in places if kid.rule == rule]
        path, _ = self.random.choice(alike)
        is_copy = len(alike) > 1 and self.random.random() < 0.4
        return tree.replaced(path, self.random.choice(alike)[1] if is_copy else self.generate(rule))
