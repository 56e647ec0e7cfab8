#!/bin/bash
# Usage: inspect-image.sh ROOT COMMAND...
# Runs in an image as a user that the image does not know, and prints NAME=VALUE facts for
# `ucxx-build images.check`. ROOT is the folder that jobs install into.

root=$1
shift
toolset=/opt/rh/gcc-toolset-14/root/usr/bin

# Prints the first line of what a command says, and nothing if the command fails.
fact() {
  local output
  output=$("${@:2}" 2>/dev/null) && echo "$1=${output%%$'\n'*}"
}

# Prints "ok", or else the last line of what went wrong.
trial() {
  local output
  output=$("${@:2}" 2>&1) && output=ok
  echo "$1=${output##*$'\n'}"
}

install_somewhere() {
  local packages
  mkdir "$root/ucxx-build-trial" || return
  packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))') || return
  mkdir "$packages/pip/ucxx-build-trial" || return
  [[ ! -e $root/conda-meta/history ]] || : >>"$root/conda-meta/history"
}

compile_and_run() {
  printf '#include <string>\nint main() { return std::string().size(); }\n' >trial.cpp
  "$toolset/g++" trial.cpp -o trial && ./trial
}

link_cuda_runtime() {
  printf '#include <cuda_runtime.h>\nint main() { return cudaDeviceReset(); }\n' >cudart.cpp
  nvcc -ccbin "$toolset/g++" cudart.cpp -o cudart
}

# A conda image has no compiler until a recipe installs one: a server that starts must do.
use_sccache() {
  export SCCACHE_DIR=$PWD/sccache-cache
  sccache --start-server || return
  [[ -x $toolset/gcc ]] || return 0
  echo 'int trial(void) { return 0; }' >trial.c
  sccache "$toolset/gcc" -c trial.c -o trial.o && [[ -s trial.o ]]
}

python_compiler() {
  local compiler
  compiler=$(python -c 'import sysconfig; print(sysconfig.get_config_var("CXX").split()[0])')
  "$compiler" -dumpversion
}

for name; do
  type -P "$name" >/dev/null && echo "has:$name=yes"
done
if ! cd "$(mktemp -d)" 2>/dev/null || [[ $PWD != /tmp/* ]]; then
  echo "tmp=unwritable"
fi

fact glibc getconf GNU_LIBC_VERSION
fact python python -c 'import platform; print(platform.python_version())'
fact pip python -c 'import pip; print(pip.__version__)'
fact rattler-build rattler-build --version
fact gcc "$toolset/gcc" -dumpfullversion
fact python-gcc python_compiler
fact sccache sccache --version
fact gdb gdb --version
fact ucxx-build ucxx-build --version
fact gpu nvidia-smi -L
[[ $(nvcc --version 2>/dev/null) =~ release\ ([0-9]+\.[0-9]+) ]] && echo "nvcc=${BASH_REMATCH[1]}"
trial install install_somewhere
trial compile compile_and_run
trial cudart link_cuda_runtime
trial sccache-trial use_sccache
echo finished=yes
