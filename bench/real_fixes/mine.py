"""Draws the newest small fixes of a repository, whatever their kind."""

import hashlib
import itertools
import shutil
import sys
from dataclasses import replace

from scoring import ScoringError

from . import Unfit
from .bugs import TOOLCHAINS, Bug, Store, lay_out
from .history import Commit, git, small_fixes

# A repository is left after so many commits in all, or so many in a row that cannot be set up.
MOST_TRIED = 12
MOST_UNSOUND = 3


def try_commit(store: Store, repository: str, language: str, commit: Commit,
               toolchains: list[str]) -> Bug:
    """Takes the first toolchain with which the commit passes its tests, and moves it to the front.
    """
    reasons = []
    for toolchain in toolchains:
        bug = Bug(repository, language, commit.id, toolchain, commit.lines)
        try:
            if not store.answer(bug).exists():
                lay_out(store, bug, commit)
        except Unfit as reason:
            shutil.rmtree(store.project(bug))
            reasons += [f"{toolchain}: {reason}"] * bool(str(reason))
            if reason.is_sound:
                raise
        else:
            toolchains.insert(0, toolchains.pop(toolchains.index(toolchain)))
            return bug
    raise Unfit("; ".join(reasons) or "it has the files of no toolchain")


def mine(store: Store, repository: str, language: str, most: int) -> list[Bug]:
    bugs: list[Bug] = []
    toolchains = [kind.name for kind in TOOLCHAINS[language]]
    unsound = 0
    clone = store.clone(repository)
    seen = set()
    for commit in itertools.islice(small_fixes(clone, language), MOST_TRIED):
        # A fix that was picked onto another branch is there twice.
        subject = git(clone, "show", "--no-patch", "--format=%s %aI", commit.id)
        if subject in seen:
            continue
        seen.add(subject)
        try:
            bugs.append(try_commit(store, repository, language, commit, toolchains))
            unsound, verdict = 0, "taken"
        except Unfit as reason:
            unsound, verdict = 0 if reason.is_sound else unsound + 1, str(reason)
        except ScoringError as error:
            unsound, verdict = MOST_UNSOUND, f"the repository is left: {error}"
        print(f"{repository} {commit.id[:7]}: {verdict}", file=sys.stderr, flush=True)
        if len(bugs) == most or unsound == MOST_UNSOUND:
            break
    return bugs


def split(bugs: list[Bug]) -> list[Bug]:
    """Gives each new repository, in the order of its name's hash, to the half that has fewer bugs
    in its language."""
    halves = {bug.repository: bug.half for bug in bugs if bug.half}
    for bug in sorted(bugs, key=lambda bug: hashlib.sha256(bug.repository.encode()).digest()):
        given = [halves.get(other.repository) for other in bugs if other.language == bug.language]
        halves.setdefault(bug.repository, min(("test", "dev"), key=given.count))
    return [replace(bug, half=halves[bug.repository]) for bug in bugs]
