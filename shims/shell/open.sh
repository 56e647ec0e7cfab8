#!/usr/bin/env bash
# Usage: open.sh COUNT SET_UP_WORD... COMMAND...
# What `ucxx-build shell` runs: the first COUNT words make the job's environment, and the command
# runs in it. Standard output is the command's alone.
# shellcheck source=shims/shell/ask-host.sh
source "$UCXX_BUILD_JOB/shims/shell/ask-host.sh"
job=$UCXX_BUILD_JOB
shopt -s nullglob

# The script is one that spec/shell.py has made to stop early. A recipe can stop only by failing,
# so rattler-build's complaint is left out.
set_up() {
  local status
  # pip would remove the tools that a wheel's build tree names.
  PIP_NO_CLEAN=1 "$@" </dev/null 2>&1 | sed -u '/ucxx-build: the recipe stops here *$/,$d' >&2
  status=${PIPESTATUS[0]}
  if [[ -e $job/state/recipe-status ]]; then
    status=$(<"$job/state/recipe-status")
  fi
  if ((status)); then
    echo "ucxx-build: the script failed with code $status. This is what it left." >&2
  fi
}

# rattler-build compiles a copy of the sources, which becomes the only one.
enter_recipe() {
  local script
  for script in "$job"/out/bld/*/work/build_env.sh; do
    if [[ ! -L $job/src ]]; then
      cd "$job" && rm -rf src && ln -sr "${script%/*}" src
    fi
    # shellcheck source=/dev/null
    source "$script" >/dev/null </dev/null
    set +eux
    return
  done
}

enter_environment() {
  local prefix tools=$job/tmp/pip-build-env
  for prefix in "$job"/envs/*/conda-meta; do
    eval "$(conda shell.bash activate "${prefix%/*}")"
  done
  if [[ -d $tools ]]; then
    PATH=$tools/overlay/bin:$tools/normal/bin:$PATH
  fi
}

# Usage: show TITLE LINES
show() {
  local line title=$1
  while IFS= read -r line; do
    [[ -z $line ]] || printf '%-15s%s\n' "$title" "${line#"$job/src/"}"
    title=
  done <<<"$2"
}

(($1 == 0)) || set_up "${@:2:$1}"
shift $(($1 + 1))
enter_recipe
enter_environment
cd "$job/src" || exit
UCXX_BUILD_TREES=$(find "$job/src/" -name CMakeCache.txt -not -path '*/_deps/*' \
  -not -path '*/CMakeFiles/*' -printf '%h\n' | sort)
export UCXX_BUILD_TREES PATH=$job/shims/shell/bin:$PATH PS1='(ucxx-build) \W \$ '
# Here a sanitizer reports at once.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:log_path=stderr TSAN_OPTIONS=${TSAN_OPTIONS:-}:log_path=stderr
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-}:log_path=stderr

ask_host ready
shared=$?
{
  show Sources: "$job/src"
  show 'Build tree:' "$UCXX_BUILD_TREES"
  show 'Test programs:' "$(find "$job/src/" "$job"/envs/*/bin -type f -executable \
    \( -path '*/gtests/*' -o -name '*_TEST' \))"
  show Environment: "${CONDA_PREFIX:-${VIRTUAL_ENV:-}}"
  if ((shared == 2)); then
    echo "This engine shares no files with your machine: EDITS MADE HERE ARE LOST when you leave."
  else
    echo "ucxx-sync brings in your editor's changes${UCXX_BUILD_TREES:+; ucxx-rebuild also builds them}."
  fi
} >&2
exec "$@"
