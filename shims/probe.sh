#!/usr/bin/env bash
# Usage: probe.sh TOOL...
# Prints NAME=VALUE facts about the environment that it runs in.

toolset=/opt/rh/gcc-toolset-14/root/usr/bin
if [[ -x $toolset/gcc ]]; then
  echo toolset=present
  CXX=$toolset/g++
fi
python=$(type -P python || type -P python3)
echo "python=$("$python" -V 2>/dev/null | sed 's/^Python //')"
echo "nvcc=$(nvcc --version 2>/dev/null | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p')"
echo "compiler=$("${CXX:-c++}" --version 2>/dev/null | sed 1q)"
echo "glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null)"
echo "rattler=$(rattler-build --version 2>/dev/null)"
echo "release=$(cat /etc/ucxx-build-release 2>/dev/null)"
# CUDA's installer, conda and Debian each lay the runtime out in their own way.
if nvcc=$(type -P nvcc); then
  for root in "$(readlink -f "$nvcc" | sed 's,/bin/[^/]*$,,')" "${CUDA_HOME:-/usr/local/cuda}" /usr; do
    headers=("$root"/{.,targets/*}/include/cuda_runtime.h)
    libraries=("$root"/{lib64,lib,lib/*-linux-gnu,targets/*/lib}/libcudart_static.a)
    if [[ $(ls "${headers[@]}" 2>/dev/null) && $(ls "${libraries[@]}" 2>/dev/null) ]]; then
      echo cudart=present
    fi
  done
fi
for tool; do
  if [[ $tool == gpu ]]; then
    nvidia-smi -L 2>/dev/null | grep -q '^GPU ' && echo has:gpu=yes
  elif [[ $tool == python && -n $python ]] || type -P "$tool" >/dev/null; then
    echo "has:$tool=yes"
  fi
done
exit 0
