"""A set of real fixes: the facts about each, and its checkout."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from scoring import ScoringError

from . import Unfit
from .c import Autotools, CMake, Configure, Make, Meson
from .history import Commit, git, small_fixes
from .node import BuiltNode, Node
from .python import Python
from .toolchain import TEST_SECONDS, Toolchain

# In the order in which they are tried.
TOOLCHAINS: dict[str, list[type[Toolchain]]] = {
    "c": [CMake, Meson, Autotools, Configure, Make],
    "javascript": [Node, BuiltNode],
    "python": [Python],
}


@dataclass(frozen=True)
class Bug:
    repository: str  # as in owner/name
    language: str
    commit: str
    toolchain: str
    lines: int
    half: str = ""

    @property
    def name(self) -> str:
        return f"{self.repository.split('/')[1]}-{self.commit[:7]}"

    def toolchain_at(self, root: Path, user: str | None = None) -> Toolchain:
        kind, = (kind for kind in TOOLCHAINS[self.language] if kind.name == self.toolchain)
        return kind(root, user)


def read_bugs(file: Path) -> list[Bug]:
    return [Bug(**json.loads(line)) for line in file.read_text().splitlines()]


def write_bugs(file: Path, bugs: list[Bug]) -> None:
    file.write_text("".join(json.dumps(asdict(bug)) + "\n" for bug in bugs))


@dataclass(frozen=True)
class Store:
    """Where a set is laid out."""

    folder: Path
    clones: str  # where git finds a repository, with {owner} and {name} in it

    def clone(self, repository: str) -> Path:
        owner, name = repository.split("/")
        source = self.clones.format(owner=owner, name=name)
        if Path(source).is_dir():
            return Path(source)
        clone = self.folder / "clones" / repository
        if not clone.exists():
            clone.parent.mkdir(parents=True, exist_ok=True)
            git(clone.parent, "clone", "--quiet", "--bare", source, name)
        return clone

    def commit(self, bug: Bug) -> Commit:
        commit = next(small_fixes(self.clone(bug.repository), bug.language, bug.commit), None)
        if not commit or commit.id != bug.commit:
            raise ScoringError(f"{bug.name} is no small fix")
        return commit

    def project(self, bug: Bug) -> Path:
        return self.folder / "bugs" / bug.name

    def healthy(self, bug: Bug) -> Path:
        return self.folder / "healthy" / bug.name

    def answer(self, bug: Bug) -> Path:
        """The author's patch. It is written last, so it marks a finished checkout."""
        return self.folder / "answers" / f"{bug.name}.diff"


ALTERNATES = ".git/objects/info/alternates"


def check_out(clone: Path, revision: str, root: Path) -> None:
    """It borrows the clone's objects, since most checkouts are thrown away."""
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    git(root, "init", "--quiet", "--initial-branch=main")
    objects, shallow = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects",
                           "--git-path", "shallow").splitlines()
    (root / ALTERNATES).write_text(objects)
    if Path(shallow).exists():
        shutil.copyfile(shallow, root / ".git/shallow")
    git(root, "reset", "--quiet", "--hard", git(clone, "rev-parse", revision).strip())


def keep_history(root: Path) -> None:
    """Gives a checkout its own history, and nothing later. A clone may lack large old files."""
    objects = git(root, "rev-list", "--objects", "--indexed-objects", "--missing=allow-any", "HEAD")
    git(root, "pack-objects", "-q", "--window=0", ".git/objects/pack/pack", stdin=objects)
    (root / ALTERNATES).unlink()


def apply_part(clone: Path, commit: Commit, paths: list[str], root: Path, *flags: str) -> str:
    diff = git(clone, "diff", "--binary", "--no-renames", f"{commit.id}^", commit.id, "--", *paths)
    git(root, "apply", "--whitespace=nowarn", *flags, stdin=diff)
    return diff


def lay_out(store: Store, bug: Bug, commit: Commit) -> None:
    """Leaves the parent with the commit's tests staged, once they are shown to fail there and to
    pass with the commit's sources."""
    clone, root = store.clone(bug.repository), store.project(bug)
    toolchain = bug.toolchain_at(root)
    check_out(clone, f"{commit.id}^", root)
    if not toolchain.applies():
        raise Unfit("")
    apply_part(clone, commit, commit.tests, root, "--index")
    toolchain.install(commit.date)
    toolchain.build()
    before = toolchain.test()
    if before.status == 0:
        raise Unfit("no test fails without the fix", is_sound=True)
    fix = apply_part(clone, commit, commit.sources, root)
    toolchain.build()
    after = toolchain.test()
    if after.status is None:
        raise ScoringError(f"the tests of {bug.name} take over {TEST_SECONDS} s, or crash")
    if after.status != 0 or after.failed:
        raise Unfit(f"the tests fail with the fix: {(after.failed or [after.last_words])[0]}")
    if after.has_names() and before.status and not before.failed:
        raise Unfit("only a linter or a type check fails without the fix", is_sound=True)
    apply_part(clone, commit, commit.sources, root, "--reverse")
    toolchain.build()
    keep_history(root)
    store.answer(bug).parent.mkdir(exist_ok=True)
    store.answer(bug).write_text(fix, errors="surrogateescape")


def lay_out_healthy(store: Store, bug: Bug) -> None:
    """Leaves the commit itself, built, unless that has been done."""
    root = store.healthy(bug)
    mark = root.with_name(f"{bug.name}.done")
    if mark.exists():
        return
    check_out(store.clone(bug.repository), bug.commit, root)
    toolchain = bug.toolchain_at(root)
    toolchain.install(store.commit(bug).date)
    toolchain.build()
    keep_history(root)
    mark.touch()
