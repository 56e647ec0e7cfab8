# shellcheck shell=bash disable=SC2034
# Reads the arguments that the two naming helpers share into: words, cuda, python and cpu.

words=()
cuda=
python=
cpu=$(uname -m)
while (($#)); do
  flag=$1
  value=
  shift
  if [[ $flag =~ ^--(arch|cuda|py)$ && ${1:--} != -* ]]; then
    value=$1
    shift
  fi
  case $flag in
    --arch) cpu=${value:?--arch needs a value} ;;
    --cuda) value=${value:-$RAPIDS_CUDA_VERSION} cuda=cu${value%%.*} ;;
    --py) value=${value:-$RAPIDS_PY_VERSION} python=cp${value//./} ;;
    --stable) python=abi3 ;;
    --pure) python=pure ;;
    -*)
      ucxx_build_say "error: ${0##*/} does not know $flag."
      exit 1
      ;;
    *) words+=("$flag") ;;
  esac
done

# Prints the arguments that are not empty, joined by underscores.
join_name() {
  local part name=
  for part; do
    name+=${part:+_$part}
  done
  printf '%s' "${name#_}"
}
