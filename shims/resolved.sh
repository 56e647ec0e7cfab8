#!/usr/bin/env bash
# Usage: resolved.sh JOB_FOLDER
# Lists, in state/installed, the records that conda, rattler-build and pip keep of each package in
# the job's environments. Their names hold the versions, and only state/ leaves a remote engine.
shopt -s nullglob
cd "$1" || exit 0
{
  # rattler-build removes an environment after a good build, and its package then has the record.
  printf '%s\n' envs/*/conda-meta/*.json out/bld/*/{build,host}_env*/conda-meta/*.json \
    {venv,tmp/pip-build-env*/*}/lib/python*/site-packages/*.dist-info
  # conda's Python packages bring such records too.
  grep -lx pip /dev/null envs/*/lib/python*/site-packages/*.dist-info/INSTALLER
} >state/installed
exit 0
