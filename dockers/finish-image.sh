#!/bin/bash
# Runs once, in the build of a derived image. The argument is the folder that jobs install into.
set -euo pipefail

root=$1
if [[ ! -d $root ]]; then
  echo "The base image has no $root, so it is not of this kind." >&2
  exit 1
fi

mkdir -p /usr/local/bin
ln -sf /opt/ucxx-build/bin/gdb /opt/ucxx-build/bin/ucxx-build /usr/local/bin/

# Changing a file's mode copies the whole file into this layer. pip and conda replace files instead
# of writing to them, so open folders are enough, with the files that others could not read or run,
# and the few that are written in place.
find "$root/" \( \
  -type d ! -perm -777 -o \
  -type f \( \
    ! -perm -o=r -o \
    -perm -u=x ! -perm -o=x -o \
    -path "$root/conda-meta/history" -o \
    -path "$root/pkgs/urls*" -o \
    -path "$root/.condarc" -o \
    -path "$root/shims/*" -o \
    -path "$root/version" \
  \) \
  \) -exec chmod a+rwX {} +
