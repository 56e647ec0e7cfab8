"""What a GPU slice needs of its host."""

import os
from pathlib import Path

from ucxx_build.base.errors import UsageError
from ucxx_build.plan.model import Job


def no_gpu(job: Job, where: str, detail: str = "nvidia-smi lists none") -> UsageError:
    return UsageError(
        f"{job.id} is a GPU slice, but {where} offers no GPU: {detail}.\n"
        "Run it on a machine with one, or without --gpu and IS_GPU."
    )


def mps_pipes() -> Path | None:
    """The pipe folder of a running MPS daemon, which serves only the user who owns it."""
    folder = Path(os.environ.get("CUDA_MPS_PIPE_DIRECTORY") or "/tmp/nvidia-mps")
    if not os.path.exists(folder / "control"):
        return None
    owner = (folder / "control").stat().st_uid
    if owner not in (0, os.getuid()):
        raise UsageError(
            f"The MPS daemon at {folder} belongs to uid {owner}, and CUDA would hang for others.\n"
            "Run the tests as that user, or stop the daemon."
        )
    return folder
