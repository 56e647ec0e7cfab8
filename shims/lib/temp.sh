# shellcheck shell=bash
# Gives the job a short TMPDIR. A socket's path has at most 107 bytes, and Python, Dask and sccache
# all make sockets some folders below TMPDIR.

# Sets ucxx_build_temp to the shortest name that the job's temp folder can be given.
# The name is a link, so the files stay with the job. It is the same in every run of a lane,
# because it appears on compilers' command lines, which their caches compare.
shorten_temp_folder() {
  local folder=$UCXX_BUILD_JOB/tmp link
  ucxx_build_temp=$folder
  ((${#folder} > 24)) || return 0
  link=$(printf '%s' "$folder" | sha256sum)
  link=/tmp/ucxx-${link::12}
  if ! claim_link "$folder" "$link"; then
    link=/tmp/ucxx-$RANDOM$RANDOM$RANDOM
    if ! claim_link "$folder" "$link"; then
      ucxx_build_warn "/tmp is not writable, so TMPDIR stays long; a socket may not fit in it."
      return 0
    fi
  fi
  ucxx_build_temp=$link
  trap 'rm -f "$ucxx_build_temp"' EXIT
  if [[ ${TMPDIR:-} == "$folder" ]]; then
    export TMPDIR=$link
  fi
}

# A link that is there already counts only if this user left it: its owner could redirect it.
claim_link() {
  ln -sT "$1" "$2" 2>/dev/null ||
    [[ $(stat -c %u "$2" 2>/dev/null) == "$UID" && $(readlink "$2") == "$1" ]]
}
