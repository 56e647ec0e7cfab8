"""A Plan as Azure stages: a job for each build, and a job for each slice that has tests."""

import math
from collections.abc import Sequence

from ucxx_build.pipeline import agents, steps
from ucxx_build.pipeline.job_flags import JobFlags
from ucxx_build.pipeline.model import PipelinePlan
from ucxx_build.pipeline.text import Node
from ucxx_build.plan.images import image_of
from ucxx_build.plan.model import Job

BUILD = "UCXX_build"
TESTS = "UCXX_tests"
# For checkouts, pulls and uploads, and so that the command's own timeout and diagnosis come first.
SPARE_MINUTES = 15


def stages_of(plan: PipelinePlan, carried: JobFlags) -> list[Node]:
    writer = _Jobs(plan, carried)
    slices: dict[str, list[Job]] = {}
    for job in plan.jobs:
        if job.phase.is_test:
            slices.setdefault(job.slice.name, []).append(job)
    build = {
        "stage": BUILD,
        "dependsOn": list(plan.settings.pipeline.depends_on),
        "jobs": [writer.build(job) for job in plan.jobs if not job.phase.is_test],
    }
    tests = {
        "stage": TESTS,
        "dependsOn": [BUILD],
        "condition": "not(canceled())",  # Each job asks for the builds that it needs.
        "jobs": [writer.tests(suites) for suites in slices.values()],
    }
    return [build, tests] if slices else [build]


def job_name(job: Job) -> str:
    name = f"{'tests' if job.phase.is_test else job.phase.name}_{job.slice.name}"
    return name.replace(".", "_")


class _Jobs:
    def __init__(self, plan: PipelinePlan, carried: JobFlags) -> None:
        self.plan = plan
        self.own = plan.settings.pipeline
        self.carried = carried
        self.by_id = {job.id: job for job in plan.jobs}

    def build(self, job: Job) -> Node:
        needs = self._needs([job])
        order: Node = {"dependsOn": list(map(job_name, needs))} if needs else {}
        if any(map(self._may_fail, needs)):
            order["condition"] = _all_succeeded("dependencies", needs)
        return {
            "job": job_name(job),
            "displayName": f"UCXX {job.phase.name} ({job.slice.name})",
            **order,
            **self._frame([job]),
            "steps": [
                *steps.prepare(self.own, job),
                *([] if self.carried.in_container else steps.log_in(self.own, self.carried)),
                *map(steps.download, needs),
                steps.call(self.plan, job, self.carried),
                *steps.publish_packages(job),
                steps.publish_logs(job.file_name),
            ],
        }

    def tests(self, suites: Sequence[Job]) -> Node:
        first, needs = suites[0], self._needs(suites)
        title = f"UCXX {'GPU ' if first.slice.gpu else ''}tests ({first.slice.name})"
        apart = self._in_other_images(suites)
        host_pulls = apart or not self.carried.in_container
        return {
            "job": job_name(first),
            "displayName": title,
            "condition": _all_succeeded(f"stageDependencies.{BUILD}", needs),
            **self._frame(suites),
            "steps": [
                *steps.prepare(self.own, first),
                *(steps.log_in(self.own, self.carried) if host_pulls else []),
                *steps.pull(list(dict.fromkeys(apart.values()))),
                *map(steps.download, needs),
                *(
                    steps.call(self.plan, job, self.carried, own_container=job.id in apart)
                    for job in suites
                ),
                steps.publish_results(title),
                steps.publish_logs(f"tests-{first.slice.name}"),
            ],
        }

    def _in_other_images(self, suites: Sequence[Job]) -> dict[str, str]:
        """A job has one container, and a template of stages cannot declare more."""
        if not self.carried.in_container:
            return {}
        images = {job.id: agents.image(self.plan, job) for job in suites}
        return {job: name for job, name in images.items() if name != images[suites[0].id]}

    def _needs(self, jobs: Sequence[Job]) -> list[Job]:
        return [self.by_id[need] for need in dict.fromkeys(n for job in jobs for n in job.needs)]

    def _may_fail(self, job: Job) -> bool:
        return self.own.advisory or bool(job.known_failure and not job.phase.is_test)

    def _frame(self, jobs: Sequence[Job]) -> Node:
        first = jobs[0]
        seconds = sum(job.timeout for job in jobs) * (self.plan.settings.retries + 1)
        frame: Node = {"continueOnError": "true"} if self._may_fail(first) else {}
        frame["timeoutInMinutes"] = str(math.ceil(seconds / 60) + SPARE_MINUTES)
        frame["pool"] = agents.pool(self.own, first.slice)
        if self.carried.in_container:
            frame["container"] = agents.container(self.plan, first)
        elif self.carried.runner == "docker" and not self.plan.settings.image:
            for job in jobs:
                image_of(
                    self.plan, job, self.plan.settings
                )  # Raises here what the agent would raise later.
        return frame | {"workspace": {"clean": "all"}}


def _all_succeeded(scope: str, needs: Sequence[Job]) -> str:
    """succeeded() would also accept a job that failed under continueOnError."""
    terms = [f"eq({scope}.{job_name(need)}.result, 'Succeeded')" for need in needs]
    return "and(" + ",\n    ".join(["not(canceled())", *terms]) + ")"
