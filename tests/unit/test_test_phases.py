"""Test phases, retries, known failures and `shell`."""

from xml.etree import ElementTree

import pytest

from support import SLICE

NETWORK = "echo 'curl: (7) Failed to connect to index.example port 443: Connection refused'"


def fail_once(project, how):
    mark = project.folder / "tried"
    return f"if [[ ! -e {mark} ]]; then touch {mark}; {how}; exit 1; fi"


def test_tests_always_run_and_gpu_suites_are_left_out(project):
    project.script(
        "test_cpp", 'echo "[$CUDA_VISIBLE_DEVICES] $UCX_TLS $GTEST_FILTER"; ! command -v nvidia-smi'
    )
    project.script("test_python")
    env = project.decoy("nvidia-smi", "echo 'GPU 0: H100'")
    for built in ("built", "cached"):
        done = project.run("test", env=env)
        assert project.statuses() == {"conda_cpp": built, "test_cpp": "passed"}
    assert f"Left out test_python:{SLICE}: this suite needs a GPU" in done.out
    assert "[] tcp,sm,self -RMM*.*:CCCL*.*:ListenerCuda*.*" in project.log("test_cpp")
    assert "needs a GPU" in project.refused("test_python")


def test_a_gpu_slice_needs_a_gpu_and_gets_no_shim(project):
    project.script(
        "test_python", 'nvidia-smi; echo "[${CUDA_VISIBLE_DEVICES-unset}] ${UCX_TLS-unset}"'
    )
    env = project.decoy("nvidia-smi", "echo No devices were found") | {"IS_GPU": "TRUE"}
    assert "offers no GPU" in project.refused("test", env=env)
    project.decoy("nvidia-smi", "echo 'GPU 0: H100'")
    project.run("test", env=env)
    assert "GPU 0: H100\n[unset] unset" in project.log("test_python")


def test_each_pytest_run_reaches_the_junit_file(project):
    project.write("t/test_a.py", "def test_good(): assert 1\ndef test_bad(): assert 0\n")
    project.script("test_cpp", "python -m pytest t -k good\npython -m pytest t -k bad")
    project.run("test", code=1)
    job = project.report()["test_cpp"]
    assert job["tests"] == {"passed": 1, "failed": 1, "skipped": 0}
    assert job["diagnosis"]["kind"] == "test"
    cases = ElementTree.parse(project.output / "junit.xml").iter("testcase")
    assert {"test_good", "test_bad"} <= {case.get("name") for case in cases}


@pytest.mark.parametrize(
    ("phase", "how", "flags", "repeated"),
    [
        ("conda_cpp", NETWORK, [], True),
        ("conda_cpp", "echo 'a.cpp:1:1: error: no'", ["--retry-tests"], False),
        ("test_cpp", "echo '[  FAILED  ] A.b (1 ms)'", [], False),
        ("test_cpp", "echo '[  FAILED  ] A.b (1 ms)'", ["--retry-tests"], True),
    ],
)
def test_only_network_failures_are_retried_unless_asked(project, phase, how, flags, repeated):
    project.script(phase, fail_once(project, how))
    done = project.run(phase, "--retries", "2", *flags, code=int(not repeated))
    job = project.report()[phase]
    assert (job["attempts"], job["flaky"]) == (1 + repeated, repeated)
    assert ("(flaky)" in done.out) == repeated


def test_a_known_failure_runs_and_is_reported_when_it_passes(project):
    project.settings('[[known_failures]]\njob = "conda_cpp:*"\nreason = "waits for a fix in rmm"')
    project.script("conda_cpp", fail_once(project, "true"))
    assert "failed (known)" in project.run("build").out
    assert project.statuses()["conda_python"] == "blocked"
    assert "(waits for a fix in rmm), but now passes" in project.run("build").err


def test_shell_opens_a_jobs_environment(project):
    typed = (
        b'ls "$(rapids-download-wheels-from-github cpp)"; echo "cuda $RAPIDS_CUDA_VERSION"; exit 5'
    )
    job = f"wheel_ucxx:{SLICE.replace('cuda12', 'cuda13.0.2')}"
    done = project.run("shell", job, stdin=typed, code=5)
    assert "\nlibucxx_cu13-" in done.out
    assert "cuda 13.0.2" in done.out
    assert "Did you mean wheel_ucxx?" in project.refused("shell", "wheel_ucx")


def test_shell_opens_the_kept_folder_of_a_failure(project):
    project.script("wheel_ucxx", "echo half done >evidence; exit 1")
    project.run("wheel_ucxx", "--keep-failed", code=1)
    for _ in range(2):
        assert "half done" in project.run("shell", "wheel_ucxx", stdin=b"cat evidence").out
    project.bare("clean", "--cache-dir", project.cache)
    project.run("shell", "wheel_ucxx", stdin=b"cat evidence", code=1)
