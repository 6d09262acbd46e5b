"""Django's test databases, created once and inherited by each process that runs trials."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any, Callable

import darn_wire as wire
from darn_worker import Trial


def django(name: str) -> Any:
    return importlib.import_module("django." + name)


def separate(run_name: str) -> None:
    """Names the databases on a server so that no two runs share one, nor any the user's."""
    creation = django("db.backends.base.creation").BaseDatabaseCreation
    usual = creation._get_test_db_name
    creation._get_test_db_name = lambda self: "%s_darn_%s" % (usual(self), run_name)


def keep_in_memory() -> None:
    """Each fork then has a copy of an SQLite database to itself."""
    for connection in django("db").connections.all():
        if connection.vendor == "sqlite":
            connection.settings_dict["TEST"]["NAME"] = None


def clear_caches() -> None:
    in_memory = django("core.cache.backends.locmem")
    for entries in (*in_memory._caches.values(), *in_memory._expire_info.values()):
        entries.clear()


def serve_trials(serve: Callable[[Trial], None], trial: Trial) -> None:
    """Once the databases exist. A test that cannot roll back costs a new fork."""
    flushed: list[Any] = []
    case = django("test").TransactionTestCase
    usual = case._fixture_teardown

    def flush(test: Any) -> None:
        flushed.append(test)
        usual(test)

    def run_trial(request: wire.Request) -> wire.Result:
        result = trial(request)
        clear_caches()
        return result._replace(is_tainted=result.is_tainted or bool(flushed))

    case._fixture_teardown = flush
    # Django keeps the views, so they must not be among the modules that a trial takes back.
    with contextlib.suppress(Exception):
        list(django("urls").get_resolver().url_patterns)
    django("db").connections.close_all()  # forks cannot share one; a database in memory stays open
    serve(run_trial)
