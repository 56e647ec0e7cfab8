"""The object for each value of a phase's `output`."""

from ucxx_build.run.outputs import CondaPackages, Folder, Packages
from ucxx_build.run.test_output import Tests
from ucxx_build.run.ucx_output import UcxInstallation

OUTPUTS = {
    "conda": CondaPackages(),
    "wheel": Packages(),
    "folder": Folder(),
    "ucx": UcxInstallation(),
    "tests": Tests(),
}
