# shellcheck shell=bash
# Changes to the job's copy that depend on the tools and the system, which are known only here.

# Under `from_package`, rattler-build before 0.40 takes only a name, while compiler() and stdlib()
# give a name and a version.
adapt_recipes() {
  local recipe adapted=$UCXX_BUILD_JOB/tmp/recipe.yaml
  for recipe in "$UCXX_BUILD_JOB"/src/conda/recipes/*/recipe.yaml; do
    [[ -f $recipe && $(<"$recipe") == *from_package:* ]] || continue
    [[ $(rattler-build --version 2>/dev/null) =~ \ 0\.([0-9]+) ]] || return 0
    ((BASH_REMATCH[1] < 40)) || return 0
    # shellcheck disable=SC2016 # The braces are the recipe's.
    sed -E '/^ *from_package: *$/,/^ *[a-z_]+:/ {
      s/\$\{\{ *((compiler|stdlib)\([^()]*\)) *\}\}/${{ (\1 | split(" "))[0] }}/
    }' "$recipe" >"$adapted"
    if [[ $(<"$adapted") != "$(<"$recipe")" ]]; then
      mv "$adapted" "$recipe"
      ucxx_build_acted from-package
    fi
  done
}

# Wheels keep their libraries in lib64, as on the Rocky Linux that RAPIDS builds them on.
# On the systems below, CMake neither looks there nor installs there.
use_lib64() {
  local project
  [[ -e /etc/debian_version || -e /etc/arch-release || -e /etc/alpine-release ]] || return 0
  while IFS= read -r -d '' project; do
    printf '\nset(CMAKE_PROJECT_INCLUDE [==[%s]==] CACHE STRING "")\n' \
      "$UCXX_BUILD_JOB/shims/cmake/lib64.cmake" >>"${project%/*}/PreLoad.cmake"
  done < <(grep -rliZE --include=CMakeLists.txt '^\s*project\s*\(' "$UCXX_BUILD_JOB/src")
}
