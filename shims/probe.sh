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
for tool; do
  if [[ $tool == gpu ]]; then
    nvidia-smi -L 2>/dev/null | grep -q '^GPU ' && echo has:gpu=yes
  elif [[ $tool == python && -n $python ]] || type -P "$tool" >/dev/null; then
    echo "has:$tool=yes"
  fi
done
exit 0
