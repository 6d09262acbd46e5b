"""Prints the scores."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Iterable, Sequence

from .batch import Result


@dataclass(frozen=True)
class Score:
    name: str
    result: Result
    judged: bool = False
    fault: str | None = None

    @property
    def group(self) -> str:
        return self.name.partition("-")[0]

    @property
    def plausible(self) -> bool:
        return self.result.status == "fixed"

    @property
    def right(self) -> bool:
        return self.judged and self.fault is None

    @property
    def verdict(self) -> str:
        if not self.plausible:
            return self.result.status
        return "right" if self.right else "wrong" if self.judged else "unjudged"


def print_projects(scores: Sequence[Score]) -> None:
    width = max(len(score.name) for score in scores)
    for score in scores:
        note = score.result.note.partition("\n")[0]
        if score.fault:
            note += f" ({score.fault})"
        seconds = _median_seconds([score.result.seconds])
        print(f"{score.name:{width}}  {score.verdict:8} {seconds:>8}  {note}".rstrip())
    print()


def print_totals(scores: Sequence[Score], peak_kilobytes: int | None) -> None:
    rows = [["group", "projects", "plausible", "right", "first patch", "exit"]]
    groups = sorted({score.group for score in scores})
    if len(groups) > 1:
        rows += [_row(name, [score for score in scores if score.group == name]) for name in groups]
    rows.append(_row("total", scores))
    width = max(len(row[0]) for row in rows)
    for name, *figures in rows:
        print(name.ljust(width) + "".join(figure.rjust(13) for figure in figures))

    print("\nTimes are medians over the repaired projects.")
    verdicts = Counter(score.verdict for score in scores)
    print("Verdicts:", ", ".join(f"{count} {name}" for name, count in sorted(verdicts.items())))
    for label in ("strong", "fair", "weak"):
        rights = [score.right for score in scores if score.result.label == label]
        if rights:
            print(f"With {label} evidence: {sum(rights)} of {len(rights)} are right")
    print(f"With a changes_when: {sum(score.result.is_described for score in scores)}")
    if peak_kilobytes:
        print(f"Peak memory of darn's largest process: {peak_kilobytes / 1024:.0f} MiB")


def _row(name: str, scores: Sequence[Score]) -> list[str]:
    repaired = [score.result for score in scores if score.plausible]
    return [name, str(len(scores)), str(len(repaired)), str(sum(score.right for score in scores)),
            _median_seconds(result.first_patch_seconds for result in repaired),
            _median_seconds(result.seconds for result in repaired)]


def _median_seconds(times: Iterable[float | None]) -> str:
    known = [time for time in times if time is not None]
    return f"{median(known):.2f} s" if known else "-"
