"""What a test phase must show, beyond an exit code of 0."""

from pathlib import Path

from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.collect import lines
from ucxx_build.run.outputs import Checked, Output, WrongResult
from ucxx_build.settings.phases import all_phases
from ucxx_build.spec.job import JobSpec


class Tests(Output):
    def check(self, folder: Path, plan: Plan, job: Job, spec: JobSpec) -> Checked:
        loaded = lines(folder / "state/ucx-loaded")
        must_load = job.phase.name in all_phases()  # A phase of the user's may only read files.
        if spec.ucx and (wrong := spec.ucx.wrong_library(loaded, must_load=must_load)):
            raise WrongResult(wrong)
        return Checked(ucx=spec.ucx if loaded else None)
