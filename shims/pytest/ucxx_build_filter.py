"""A pytest plugin for --filter. The variables hold regular expressions, from case_filter.py."""

import os
import re
from pathlib import Path

import pytest


def _matches(which: str, path: Path, rest: str = "") -> bool:
    """Paths count from the top of the checkout, wherever pytest's own root is."""
    top = os.path.realpath(os.path.join(os.environ["UCXX_BUILD_JOB"], "src"))
    name = os.path.relpath(os.path.realpath(path), top) + rest
    return bool(re.search(os.environ[f"UCXX_BUILD_PYTEST_{which}"], name))


def pytest_ignore_collect(collection_path: Path) -> "bool | None":
    """A file that is not asked for may be slow to import, or need a GPU for it."""
    is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
    return True if is_module and not _matches("FILES", collection_path) else None


def pytest_collection_modifyitems(config: pytest.Config, items: "list[pytest.Item]") -> None:
    chosen: list[pytest.Item] = []
    others: list[pytest.Item] = []
    for item in items:
        name = (item.path, "".join(item.nodeid.partition("::")[1:]))
        wanted = _matches("WANTED", *name) and not _matches("UNWANTED", *name)
        (chosen if wanted else others).append(item)
    config.hook.pytest_deselected(items=others)
    items[:] = chosen


def pytest_sessionfinish(session: pytest.Session) -> None:
    """The script's next pytest run may hold the case. ucxx-build fails the run if none does."""
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK
