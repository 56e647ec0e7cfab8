# shellcheck shell=bash
# Makes tests load the UCX of --ucx-prefix, and records which one they did load.

use_given_ucx() {
  local helper
  for helper in rapids-pip-retry rapids-mamba-retry; do
    cp "$UCXX_BUILD_JOB/shims/lib/install-with-ucx" "$UCXX_BUILD_JOB/shims/override/$helper"
  done
  export RAPIDS_LIBUCX_PREFER_SYSTEM_LIBRARY=true
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$UCXX_BUILD_JOB/ucx/lib
  mkdir -p "$UCXX_BUILD_JOB/tmp/loader"
  export LD_DEBUG=files LD_DEBUG_OUTPUT=$UCXX_BUILD_JOB/tmp/loader/process
}

# Writes the SHA-256 and path of every UCX library that any process of the job initialised.
record_loaded_ucx() {
  local library
  unset LD_DEBUG LD_DEBUG_OUTPUT
  { grep -rahoE 'calling init: .*/libuc[mpst](-[0-9a-f]+)?\.so[.0-9]*$' "$UCXX_BUILD_JOB/tmp/loader" || true; } |
    sort -u | while IFS= read -r library; do
    library=${library#calling init: }
    sha256sum "$library" || echo "gone  $library"
  done >"$UCXX_BUILD_JOB/state/ucx-loaded"
}
