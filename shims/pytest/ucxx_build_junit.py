"""A pytest plugin that gives each of a script's pytest runs a JUnit file of its own."""

import os
import time

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    inside_a_test = "PYTEST_CURRENT_TEST" in os.environ  # Such a run may be meant to fail.
    if hasattr(config.option, "xmlpath") and not config.option.xmlpath and not inside_a_test:
        name = f"pytest-{time.time_ns()}.xml"
        config.option.xmlpath = os.path.join(os.environ["UCXX_BUILD_JOB"], "state", "junit", name)


def pytest_itemcollected(item: pytest.Item) -> None:
    """JUnit's own names do not tell a file from a class, which a command for one case must."""
    item.user_properties.append(("id", item.nodeid))
