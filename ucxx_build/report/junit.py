"""JUnit XML: one suite for the jobs, and the suites that gtest and pytest wrote."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ucxx_build.base.masking import mask
from ucxx_build.outputs.reported_cases import SECONDS, elements_in, fit_for_xml, name_of, outcome_of
from ucxx_build.run.results import Result

if TYPE_CHECKING:
    from ucxx_build.diagnosis.cases import Case


def count(reports: Iterable[bytes]) -> dict[str, int]:
    return _count(
        case for suite in elements_in(reports, "testsuite") for case in suite.findall("testcase")
    )


def count_skipped_for_gpu(reports: Iterable[bytes]) -> int:
    """By the reason that shims/pytest/ucxx_build_no_gpu.py gives."""
    skipped = elements_in(reports, "skipped")
    return sum("ucxx-build: needs a GPU" in f"{one.get('message')}{one.text}" for one in skipped)


def slowest(reports: Iterable[bytes], number: int) -> list[tuple[str, float]]:
    """Names and seconds of the cases that took longest."""
    timed = [
        (f"{case.get('classname', '')}.{case.get('name', '')}".lstrip("."), float(seconds))
        for suite in elements_in(reports, "testsuite")
        for case in suite.findall("testcase")
        if SECONDS.fullmatch(seconds := case.get("time", ""))
    ]
    return sorted(timed, key=lambda pair: -pair[1])[:number]


def suite_of_missing(cases: Iterable["Case"], reports: Iterable[bytes]) -> bytes | None:
    """A report of those cases of a log that the tests' own reports do not hold."""

    def identity(classname: str, name: str, status: str) -> tuple[str, str, str]:
        # pytest prints paths from the current folder, and writes them from its root folder.
        return classname.rpartition(".")[2], mask(name), status

    reported = {
        identity(case.get("classname", ""), case.get("name", ""), outcome_of(case))
        for suite in elements_in(reports, "testsuite")
        for case in suite.findall("testcase")
    }
    suite = Element("testsuite", name="from the log")
    for case in cases:
        classname, name = map(_clean, case.junit_names)
        if identity(classname, name, case.status) in reported:
            continue
        added = SubElement(suite, "testcase", classname=classname, name=name)
        added.set("time", f"{case.seconds:.3f}")
        if case.status == "failed":
            failure = SubElement(added, "failure", message=_clean(f"{case.name} failed."))
            failure.text = _clean("\n".join(case.output))
        elif case.status == "skipped":
            SubElement(added, "skipped")
    return bytes(ElementTree.tostring(suite, encoding="utf-8")) if len(suite) else None


def junit_xml(results: Sequence[Result], left_out: Mapping[str, str]) -> bytes:
    root = Element("testsuites", name="ucxx-build")
    jobs = SubElement(root, "testsuite", name="jobs")
    for result in results:
        _add_job(jobs, result)
        for suite in elements_in(result.suites, "testsuite"):
            suite.set("name", f"{result.job.id}.{suite.get('name', '')}")
            _mark_flaky(suite, result.verdict.flaky_cases if result.verdict else ())
            if result.excused:
                for failure in [*suite.iter("failure"), *suite.iter("error")]:
                    failure.tag = "skipped"
            root.append(suite)
    for name, why in left_out.items():
        SubElement(
            SubElement(jobs, "testcase", classname="ucxx-build", name=name), "skipped", message=why
        )
    for element in (root, *root):
        counts = _count(element.iter("testcase"))
        element.set("tests", str(sum(counts.values())))
        element.attrib |= {"failures": str(counts["failed"]), "skipped": str(counts["skipped"])}
        element.set("errors", "0")
    for element in root.iter():
        element.text = element.text and _clean(element.text)
        element.attrib = {name: _clean(value) for name, value in element.attrib.items()}
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _mark_flaky(suite: Element, names: Sequence[str]) -> None:
    """As Maven's Surefire does, whose element Jenkins and others know."""
    for case in suite.findall("testcase"):
        if names and name_of(case) in names and outcome_of(case) == "failed":
            SubElement(case, "flakyFailure", message="It also fails without the change.")


def _add_job(suite: Element, result: Result) -> None:
    case = SubElement(
        suite, "testcase", classname="ucxx-build", name=result.job.id, time=f"{result.seconds:.3f}"
    )
    diagnosis = result.diagnosis
    opening = f"{result.verdict.sentence} " if result.verdict else ""
    if diagnosis and not result.excused:
        failure = SubElement(
            case, "failure", type=diagnosis.kind, message=opening + diagnosis.cause
        )
        failure.text = "\n".join([*diagnosis.excerpt, diagnosis.next_step, result.reproduce or ""])
    elif not result.ok:
        why = f"known failure: {result.job.known_failure}" if result.is_known else result.reason
        why = opening.strip() or why
        SubElement(case, "skipped", message=why)


def _count(cases: Iterable[Element]) -> dict[str, int]:
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    for case in cases:
        counts[outcome_of(case)] += 1
    return counts


def _clean(text: str) -> str:
    return fit_for_xml(mask(text))
