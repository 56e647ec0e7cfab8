import copy
import json
import re
import subprocess
import sys

import pytest
import yaml

from support import ARCH, ROOT, Project, base_env
from ucxx_build.pipeline.check import problems_in
from ucxx_build.settings.phases import phase_names

GOLDEN = ROOT / "docs/ucxx-pipeline.yml"
REGISTRY = '[images]\nrepository = "registry.example.com/ucx"\n'
ONE = f"{ARCH}_cuda12_py311"


def generate(project, *flags, **options):
    usual = ("--source", project.source, "--cache-dir", project.cache)
    return project.bare("pipeline", *usual, *flags, **options)


def stages_of(project, *flags, **options):
    return yaml.safe_load(generate(project, *flags, **options).out)["stages"]


def jobs_of(stage):
    return {job["job"]: job for job in stage["jobs"]}


def calls(job):
    return [step for step in job["steps"] if "ucxx-build " in step.get("bash", "")]


def add_suites(project):
    """As in UCXX, all but the C++ suite need a GPU."""
    for phase in phase_names(builds=False, tests=True):
        project.script(phase)


def arguments(project, step):
    """What ucxx-build gets when bash runs the step."""
    env = project.decoy("ucxx-build", 'printf "%s\\0" "$@"')
    command = ["bash", "-c", step["bash"]]
    done = subprocess.run(command, env=env, cwd=project.folder, capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


def check_schema(*paths):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema"]
    command += ["vendor.azure-pipelines", "--regex-variant", "nonunicode"]
    command += ["--data-transform", "azure-pipelines", *paths]
    done = subprocess.run(command, env=base_env(), capture_output=True, text=True)
    assert done.returncode == 0, [line[:200] for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def golden():
    return yaml.safe_load(GOLDEN.read_text())["stages"]


def test_the_golden_copy_is_current(project):
    add_suites(project)
    project.settings(REGISTRY)
    fresh = project.folder / GOLDEN.name
    assert generate(project, "--preset", "pr", "--file", fresh).text == f"Wrote {fresh}.\n"
    assert fresh.read_text() == GOLDEN.read_text(), f"to update it: cp {fresh} {GOLDEN}"


def test_templates_pass_the_azure_schema(project):
    add_suites(project)
    own = "[pipeline]\nadvisory = true\ndepends_on = []\n"
    own += 'setup_template = "ucx.yml"\nsettings_file = "b/u.toml"\n'
    known = '[[known_failures]]\njob = "conda_cpp"\nreason = "Broken"\n'
    paths = [project.folder / f"{kind}.yml" for kind in ("container", "host")]
    for path, more in zip(paths, ("", 'jobs = "host"\nregistry_connection = "r"'), strict=True):
        project.settings(f'pass_env = ["A_TOKEN"]\n{REGISTRY}{known}{own}{more}')
        generate(project, "--arch", "x86_64", "--gpu", "--file", path)
    check_schema(GOLDEN, *paths)


def test_the_preset_has_the_graph_of_the_plan(project, golden):
    plan = project.bare("plan", "--json", "--preset", "pr", "--source", project.source,
                        "--cache-dir", project.cache, "--runner", "inplace")  # fmt: skip
    graph = {job["id"]: job["needs"] for job in json.loads(plan.out)["jobs"]}
    written = {name: job.get("dependsOn", []) for name, job in jobs_of(golden[0]).items()}
    assert written == json.loads(json.dumps(graph).replace(":x", "_x").replace(":a", "_a"))
    assert (golden[0]["stage"], len(written)) == ("UCXX_build", 18)
    assert problems_in(golden, ["Static_check"]) == []


def test_a_build_job_has_its_agent_image_and_artifacts(golden):
    job = jobs_of(golden[0])["wheel_ucxx_aarch64_cuda13_py311"]
    image = "registry.example.com/ucx/rapidsai-ci-wheel:26.06-cuda13.0.2-py3.11"
    assert job["pool"] == {"name": "MLNX", "demands": ["ucx_arm64"]}
    (call,) = calls(job)
    assert job["container"]["image"] == call["env"]["UCXX_BUILD_IMAGE"] == image
    fetched, published, _ = (step["inputs"] for step in job["steps"] if "task" in step)
    assert fetched["artifactName"] == "ucxx-wheel-libucxx-aarch64_cuda13_py311"
    assert published["ArtifactName"] == "ucxx-wheel-ucxx-aarch64_cuda13_py311"


def test_the_tests_stage_has_six_slices(golden):
    jobs = jobs_of(golden[1])
    on_gpu = {name for name, job in jobs.items() if calls(job)[0]["env"]["IS_GPU"] == "true"}
    assert on_gpu == {"tests_x86_64_cuda13_py312", "tests_x86_64_cuda13_py313"}
    assert (golden[1]["stage"], len(jobs)) == ("UCXX_tests", 6)
    for name, job in jobs.items():
        assert len(calls(job)) == (5 if name in on_gpu else 1)
        assert ("--gpus all" in job["container"]["options"]) == (name in on_gpu)
        assert (job["pool"]["demands"] == ["ucx_gpu -equals yes"]) == (name in on_gpu)


def test_the_tests_stage_needs_scripts_and_can_be_left_out(project):
    assert [stage["stage"] for stage in stages_of(project)] == ["UCXX_build"]
    add_suites(project)
    assert len(stages_of(project)) == 2
    project.settings("[pipeline]\ntests = false")
    assert len(stages_of(project)) == 1


def test_nothing_depends_on_the_machine_or_the_commit(project, tmp_path):
    first = generate(project, "--preset", "pr")
    assert "no repository" in first.err
    other = Project.quick(tmp_path / "other")
    other.write("docs/new.md", "New")
    other.commit()
    other.run("wheel_libucxx")
    env = {"WHEEL_INPUT_DIR": other.output, "RAPIDS_BLD_OUTPUT_DIR": other.output}
    assert generate(other, "--preset", "pr", env=env).out == first.out
    assert str(tmp_path) not in first.out


def test_check_shows_drift_and_never_writes(project):
    path = project.folder / "stages/ucxx.yml"
    assert "does not exist" in generate(project, "--file", path, "--check", code=1).err
    assert "Would write" in generate(project, "--file", path, "--dry").err
    assert not path.parent.exists()
    assert generate(project, "--file", path).out == ""
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    generate(project, "--file", path, "--check")
    before = path.read_bytes()
    project.settings('[pipeline]\npool = "Other"')
    diff = generate(project, "--file", path, "--check", code=1).out
    assert re.search(r"(?m)^- +name: MLNX\n\+ +name: Other$", diff)
    assert path.read_bytes() == before


def test_dots_stay_in_artifact_names_only(project):
    (stage,) = stages_of(project, "--cuda", "13.0.2,13.2.0", "--only", "conda_python")
    job = jobs_of(stage)[f"conda_python_{ARCH}_cuda13_0_2_py311"]
    assert job["dependsOn"] == [f"conda_cpp_{ARCH}_cuda13_0_2_py311"]
    assert job["steps"][1]["inputs"]["artifactName"] == f"ucxx-conda-cpp-{ARCH}_cuda13.0.2_py311"


def test_flags_reach_the_jobs_and_text_stays_text(project):
    text = "a b/'$(touch x)' ${{ y }} $[z] \"`w`\" ##VSO[task.complete]\n      - job: c"
    project.settings(
        'pass_env = ["PLAIN", "A_TOKEN"]\nretries = 2\n[phases.conda_cpp]\ntimeout = 600\n'
        '[pipeline]\npool = "no: #1"\nsettings_file = "build lib/u.toml"'
    )
    flags = ("--release", "--sccache", "off", "--base", "locked", "--ucx-prefix", text)
    job = jobs_of(stages_of(project, *flags)[0])[f"conda_cpp_{ONE}"]
    (call,) = calls(job)
    assert arguments(project, call) == [
        *("conda_cpp", "--no-deps", "--arch", ARCH, "--runner", "inplace"),
        *("--config", "ucx/build lib/u.toml", "--release", "--sccache", "off"),
        *(
            "--base",
            "locked",
            "--retries",
            "2",
            "--ucx-prefix",
            text,
            "--timeout",
            "600",
            "--log-dir",
            "",
        ),
    ]
    assert not re.search(r"(?i)\$\(|\$\{\{|\$\[|##vso\[", call["bash"])
    assert call["env"]["A_TOKEN"] == "$(A_TOKEN)" and "PLAIN" not in call["env"]
    assert (job["pool"]["name"], job["timeoutInMinutes"]) == ("no: #1", "45")
    assert [step["checkout"] for step in job["steps"][:2]] == ["self", "ucxx"]


def test_the_host_logs_in_before_it_pulls_the_wheel_image(project):
    add_suites(project)
    project.settings(f'{REGISTRY}[pipeline]\nregistry_connection = "harbor"')
    (job,) = stages_of(project, "--arch", "x86_64", "--gpu")[1]["jobs"]
    login, pull, *suites = (step for step in job["steps"] if step.get("target") == "host")
    assert job["container"]["endpoint"] == login["inputs"]["containerRegistry"] == "harbor"
    assert [f"docker pull {s['env']['UCXX_BUILD_IMAGE']}" for s in suites] == [pull["bash"]] * 2


def test_the_docker_runner_means_host_jobs(project):
    job = stages_of(project, "--runner", "docker", "--memory", "1K")[0]["jobs"][0]
    assert "container" not in job
    assert " --runner docker --memory 1024 " in " ".join(arguments(project, calls(job)[0]))


def test_advisory_jobs_never_block_and_wait_for_real_success(project):
    add_suites(project)
    project.settings("[pipeline]\nadvisory = true")
    build, tests = stages_of(project)
    assert {job["continueOnError"] for job in build["jobs"] + tests["jobs"]} == {"true"}
    for job in build["jobs"]:
        for need in job.get("dependsOn", []):
            assert f"eq(dependencies.{need}.result, 'Succeeded')" in job["condition"]


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ("", ["--check"], "Name the committed template in --file"),
        ("", ["--file", "."], "is not a file"),
        ("", ["--file", "ucxx/VERSION/x.yml"], "is not a folder that can be written"),
        ("", ["--memory", "8G"], "--memory needs the docker runner"),
        ("", ["--gpu", "--arch", "aarch64"], "Set aarch64 under [pipeline.gpu_demands]"),
        ("", ["--runner", "docker", "--cuda", "11.8.0"], "no ci-wheel image for CUDA 11.8.0"),
        ("", ["--output", "x"], "pipeline has no flag --output"),
        ('[env]\nA = "1"', [], "Jobs can take env only from the settings file"),
        ('[pipeline]\njobs = "container"', ["--runner", "docker"], "build in place"),
        ('[pipeline]\nsettings_file = "../x.toml"', [], "not a file inside a repository"),
        ('[pipeline]\npool = "$(Pool)"', [], "which Azure would expand"),
        ('[pipeline]\npool = "a\\nb"', [], "control character"),
        ('[pipeline]\ncontainer_options = "-e \'A"', [], "Correct its quoting"),
        ('[pipeline]\ncheckout = "a b"', [], "cannot name a repository"),
        ('[pipeline]\ndepends_on = "Static-check"', [], "cannot name a stage"),
        ('[pipeline]\ndepends_on = "ucxx_tests"', [], "is named 2 times"),
    ],
)
def test_bad_input_is_refused(project, settings, flags, message):
    add_suites(project)
    project.settings(settings)
    done = generate(project, *flags, code=2)
    assert message in done.err and done.out == ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda jobs: jobs[0].update(job="a-b"), "cannot name a job"),
        (lambda jobs: jobs[1].update(job=jobs[0]["job"].upper()), "is named 2 times"),
        (lambda jobs: jobs[0].update(dependsOn=["absent"]), "depends on absent"),
        (lambda jobs: jobs[0].update(dependsOn=[jobs[4]["job"]]), "does not come before it"),
        (lambda jobs: jobs[4].update(dependsOn=[]), "which no job that it waits for publishes"),
        (lambda jobs: jobs[1].update(steps=jobs[0]["steps"]), "both publish"),
        (lambda jobs: jobs.pop(0), "The condition of tests_x86_64_cuda12_py311 reads"),
    ],
)
def test_own_checks_find_what_the_schema_misses(golden, change, message):
    stages = copy.deepcopy(golden)
    change(stages[0]["jobs"])
    assert message in "\n".join(problems_in(stages, ["Static_check"]))
