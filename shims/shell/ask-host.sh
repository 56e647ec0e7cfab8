# shellcheck shell=bash
# Requests to the `ucxx-build shell` outside, which alone can see the user's checkout.
# run/shell_link.py answers them.

# Prints the answer. Returns 1 if it is a complaint, and 2 if nobody shares this folder.
ask_host() {
  local state=$UCXX_BUILD_JOB/state waited=0
  rm -f "$state/answer"
  echo "$1" >"$state/request.new"
  mv "$state/request.new" "$state/request"
  until [[ -e $state/answer ]]; do
    if ((++waited > 200)) && rm "$state/request" 2>/dev/null; then
      return 2
    fi
    sleep 0.05
  done
  tail -n +2 "$state/answer" >&2
  return "$(head -n 1 "$state/answer")"
}
