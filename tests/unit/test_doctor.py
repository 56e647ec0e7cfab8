import json

from support import OTHER_ARCH


def test_a_sound_set_up_has_no_problem(project):
    done = project.run("doctor")
    assert "ok       plan      5 jobs" in done.out
    assert "problem" not in done.out.replace(str(project.folder), "")
    assert not project.output.exists()


def test_every_problem_is_listed_at_once(project):
    project.settings('jbos = 2\nmounts = [{source = "gone"}]')
    project.script("wheel_ucxx", "pydistcheck x; rapids-brand-new")
    done = project.run("doctor", "--arch", "x86_64,aarch64", "--timeout", "soon", code=2)
    for cause in (
        "Did you mean jobs?",
        "--timeout: 'soon'",
        "gone does not exist",
        f"{OTHER_ARCH} cannot be built",
        "calls pydistcheck",
        "rapids-brand-new, for which there is no shim",
    ):
        assert cause in done.out


def test_the_report_holds_no_secret(project):
    project.settings('env.MY_TOKEN = "abc"\nnetwork.pip_indexes = "https://me:hunter2@i.example"')
    project.run("doctor", "--source", "nowhere", "--report", "facts.json", code=2)
    report = json.loads((project.folder / "facts.json").read_text())
    assert report["settings"]["env"] == {"MY_TOKEN": "***"}
    assert report["settings"]["network"]["pip_indexes"] == ["https://me:***@i.example"]
    assert [f["subject"] for f in report["findings"] if f["level"] == "problem"] == ["checkout"]
