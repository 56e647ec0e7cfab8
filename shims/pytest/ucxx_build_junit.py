"""A pytest plugin that gives each of a script's pytest runs a JUnit file of its own."""

import os
import time

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if hasattr(config.option, "xmlpath") and not config.option.xmlpath:
        name = f"pytest-{time.time_ns()}.xml"
        config.option.xmlpath = os.path.join(os.environ["UCXX_BUILD_JOB"], "state", "junit", name)
