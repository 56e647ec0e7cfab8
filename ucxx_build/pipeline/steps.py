"""The steps of a job. Azure's schema wants numbers and switches as text, but in task inputs."""

import shlex
from collections.abc import Sequence

from ucxx_build.base.masking import SECRET_NAME
from ucxx_build.packages.manifest import NAME as MANIFEST
from ucxx_build.pipeline import agents
from ucxx_build.pipeline.job_flags import SELF_PATH, UCXX_PATH, JobFlags
from ucxx_build.pipeline.model import PipelinePlan
from ucxx_build.pipeline.text import Node, literal, script, word
from ucxx_build.plan.model import Job
from ucxx_build.settings.pipeline import PipelineSettings

# The agent makes these folders, and sees them from outside a container too.
WORK = "$(Agent.BuildDirectory)"
OUTPUT = "$(Build.ArtifactStagingDirectory)"
LOGS = "$(Common.TestResultsDirectory)"
INPUTS = f"{WORK}/inputs"
AFTER_FAILURE_TOO = {"condition": "succeededOrFailed()"}
RETRIED = {"retryCountOnTaskFailure": "3"}


def artifact(job: Job) -> str:
    return f"{job.phase.artifact}-{job.slice.name}"


def prepare(own: PipelineSettings, job: Job) -> list[Node]:
    """The version comes from the tags and the commits since, so UCXX needs its whole history."""
    whole = {"fetchDepth": "0", "fetchTags": "true", **RETRIED}
    steps: list[Node] = [{"checkout": own.checkout, "path": UCXX_PATH, **whole}]
    if own.checkout != "self" and (own.settings_file or own.setup_template):
        steps.insert(0, {"checkout": "self", "path": SELF_PATH, "fetchDepth": "1", **RETRIED})
    if own.setup_template:
        template = literal(own.setup_template, "pipeline.setup_template")
        where = {"arch": job.slice.arch, "cuda": job.slice.cuda}
        steps.append({"template": template, "parameters": where})
    return steps


def download(producer: Job) -> Node:
    return {
        "task": "DownloadBuildArtifacts@1",
        "displayName": f"Fetch {artifact(producer)}",
        "inputs": {
            "buildType": "current",
            "downloadType": "single",
            "artifactName": artifact(producer),
            "downloadPath": INPUTS,
        },
    }


def call(plan: PipelinePlan, job: Job, carried: JobFlags, *, own_container: bool = False) -> Node:
    """The job's one command. With `own_container`, the host starts the job's image for it."""
    env = _variables(plan, job, carried)
    parts = [f"ucxx-build {job.phase.name} --no-deps", f"--arch {job.slice.arch}", *carried.flags]
    if job.timeout != job.phase.timeout:
        parts.append(f"--timeout {job.timeout}")
    parts.append('--log-dir "$LOG_DIR"')
    if job.phase.is_test:
        parts.append(f'--junit "$LOG_DIR/{job.phase.name}.xml"')
    if own_container:
        parts = [*_docker_run(plan, job, env), *parts]
    return {
        "bash": script(["exec", *parts]),  # Signals from the agent must reach the command itself.
        "displayName": job.phase.summary.removesuffix("."),
        **(AFTER_FAILURE_TOO if job.phase.is_test else {}),
        **({"target": "host"} if own_container else {}),
        "workingDirectory": WORK,
        "env": env,
    }


def _variables(plan: PipelinePlan, job: Job, carried: JobFlags) -> dict[str, str]:
    env = {
        "UCXX_DIR": f"{WORK}/{UCXX_PATH}",
        "RAPIDS_CUDA_VERSION": job.slice.cuda,
        "RAPIDS_PY_VERSION": job.slice.py,
        "RAPIDS_BLD_OUTPUT_DIR": OUTPUT,
        "LOG_DIR": LOGS,
    }
    if job.needs:
        env["WHEEL_INPUT_DIR"] = INPUTS
    if job.phase.is_test:
        env["IS_GPU"] = str(job.slice.gpu).lower()
    if carried.in_container:
        env["UCXX_BUILD_IMAGE"] = agents.image(plan, job)
    # Azure gives a step its secret variables only on request.
    secrets = {name: f"$({name})" for name in plan.settings.pass_env if SECRET_NAME.search(name)}
    return env | secrets


def _docker_run(plan: PipelinePlan, job: Job, env: dict[str, str]) -> list[str]:
    passed = dict.fromkeys(["TF_BUILD", "AGENT_TEMPDIRECTORY", *env, *plan.settings.pass_env])
    options = shlex.split(agents.options(plan.settings.pipeline, job))
    return [
        'docker run --rm --init --user "$UID:${GROUPS[0]}"',
        '--workdir "$AGENT_BUILDDIRECTORY"',
        '--volume "$AGENT_BUILDDIRECTORY:$AGENT_BUILDDIRECTORY"',
        '--volume "$AGENT_TEMPDIRECTORY:$AGENT_TEMPDIRECTORY"',
        *(f"--env {name}" for name in passed if name != "LOG_DIR"),
        " ".join(map(word, options)),
        '"$UCXX_BUILD_IMAGE"',
    ]


def log_in(own: PipelineSettings, carried: JobFlags) -> list[Node]:
    """For pulls by steps on the host. The agent's own login serves the job's container alone."""
    inputs = {"command": "login", "containerRegistry": agents.connection(own)}
    step = {"task": "Docker@2", "displayName": "Log in to the registry"}
    if carried.in_container:
        step["target"] = "host"
    return [{**step, "inputs": inputs}] if own.registry_connection else []


def pull(images: Sequence[str]) -> list[Node]:
    """`docker run` would take an agent's old copy of a tag."""
    return [
        {"bash": f"docker pull {word(name)}", "displayName": f"Pull {name}", "target": "host"}
        for name in images
    ]


def publish_packages(job: Job) -> list[Node]:
    """Build artifacts, since a retried job could not publish a pipeline artifact again."""
    steps = [_publish(OUTPUT, artifact(job), f"Publish {artifact(job)}")]
    if job.known_failure:  # The command then exits 0, with or without packages.
        check = f'test -f "$RAPIDS_BLD_OUTPUT_DIR/{MANIFEST}"'
        env = {"RAPIDS_BLD_OUTPUT_DIR": OUTPUT}
        steps.insert(0, {"bash": check, "displayName": "Stop at the known failure", "env": env})
    return steps


def publish_logs(name: str) -> Node:
    step = _publish(LOGS, f"ucxx-logs-{name}-$(System.JobAttempt)", "Publish the logs")
    inputs = step.pop("inputs")
    return {**step, "condition": "always()", "inputs": inputs}


def publish_results(title: str) -> Node:
    return {
        "task": "PublishTestResults@2",
        "displayName": "Publish the test results",
        **AFTER_FAILURE_TOO,
        "inputs": {
            "testResultsFormat": "JUnit",
            "searchFolder": LOGS,
            "testResultsFiles": "test_*.xml",
            "mergeTestResults": True,
            "testRunTitle": title,
        },
    }


def _publish(folder: str, name: str, title: str) -> Node:
    return {
        "task": "PublishBuildArtifacts@1",
        "displayName": title,
        "inputs": {"PathtoPublish": folder, "ArtifactName": name},
    }
