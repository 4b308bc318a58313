# shellcheck shell=bash
# Sourced by the other scripts: goes to the project's root and defines their shared steps.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ make cmake bison libcli11-dev libfmt-dev libhdf5-dev libaec-dev zlib1g-dev libdeflate-dev
  libtomlplusplus-dev nlohmann-json3-dev libxsimd-dev libeigen3-dev libssl-dev libevent-dev node-d3)
test_packages=(libgtest-dev netcdf-bin gnuplot-nox libopenmpi-dev openmpi-bin git file dpkg-dev python3-dev
  python3-venv chromium)

lint_packages=(clang-format-19 clang-tidy-22 eslint node-typescript)

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
    return
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_python REQUIREMENTS: into .venv, unless that file was installed before.
install_python() {
  local record=.venv/${1//\//-}
  cmp -s "$1" "$record" && return
  echo "Installing into .venv: $(grep -v '^#' "$1" | xargs)"
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check -r "$1"
  cp "$1" "$record"
}

with_python=(-DISOFLOP_PYTHON=ON "-DPython_EXECUTABLE=$PWD/.venv/bin/python")

# build FOLDER "TARGET..." [CMAKE OPTION]...
build() {
  cmake -B "$1" -DCMAKE_BUILD_TYPE=Release "${@:3}"
  xargs cmake --build "$1" --parallel "$(nproc)" --target <<<"$2"
}
