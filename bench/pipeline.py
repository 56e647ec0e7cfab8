"""What a pull request costs in a pipeline, whose jobs have only the shared cache in common."""

from bench.rebuilds import CPP_EDIT, baseline
from bench.rig import Rig, show
from ucxx_build.base.console import say
from ucxx_build.base.files import remove_tree
from ucxx_build.settings.phases import UCX, phase_names
from ucxx_build.source.git import git


def pull_requests(rig: Rig) -> None:
    if not rig.ucx:
        say("The pipeline scenarios need --ucx-source beside --source.")
        return
    before = baseline(rig)
    git(rig.source, "checkout", "-q", ".")
    artifacts = rig.folder / "artifacts"

    def job(phase: str, *switches: str) -> tuple[float, str]:
        """One command, with an empty cache folder. Only the whole process is timed."""
        remove_tree(rig.folder / "fresh")
        seconds = rig.run(
            phase,
            "--no-deps",
            *switches,
            ucx_source=rig.ucx,
            cache_dir=rig.folder / "fresh",
            shared_cache=rig.folder / "shared",
            inputs=artifacts if phase != UCX else None,
            output=artifacts,
        ).seconds
        result = rig.jobs(artifacts)[0]
        return seconds, f"{phase} {result['status']} {seconds:.1f} s"

    def phases(scenario: str) -> None:
        times, details = zip(*(job(name) for name in phase_names()), strict=True)
        show(scenario, f"{sum(times):.1f} s {before / sum(times):7.1f}x", ", ".join(details))

    cold, _ = job(UCX, "--shared-cache-write")
    show("the target branch: ucx", f"{cold:.1f} s")
    show("the target branch: build", f"{job('build', '--shared-cache-write')[0]:.1f} s")

    with min(rig.ucx.glob("src/ucp/**/*.c")).open("a") as file:
        file.write("\nint ucp_edited(void);\nint ucp_edited(void) { return 1; }\n")
    warm, _ = job(UCX)
    show(
        "one UCX .c file edited: ucx", f"{warm:.1f} s {cold / warm:7.1f}x", "against its cold time"
    )
    phases("one UCX .c file edited: five phases")
    rig.append(*CPP_EDIT)
    phases("one UCXX .cpp file edited: five phases")
