# shellcheck shell=bash
# Shared by the scripts beside it: installs what is missing, and builds.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

build_packages=(g++ cmake ninja-build libboost-dev libboost-program-options-dev libyaml-cpp-dev libfmt-dev
  libxxhash-dev libcereal-dev nlohmann-json3-dev)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$@"
  exit 3
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_be_root() { ((EUID == 0)) || { command -v sudo >/dev/null && sudo -v 2>/dev/null; }; }

# Prints those of the Debian packages that are not installed.
missing_packages() {
  local package
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
  done
}

install_packages() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null || ! can_be_root; then
    die "These packages are missing. As root, run: apt-get install ${missing[*]}"
  fi
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

find_nvcc() {
  command -v nvcc >/dev/null || PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  command -v nvcc >/dev/null
}

# Makes the toolchain ready, with these Debian packages beyond those that every build needs.
prepare_toolchain() {
  find_nvcc || die "nvcc is missing. Install the CUDA Toolkit, 12 or 13, from https://developer.nvidia.com/cuda-downloads."
  install_packages "${build_packages[@]}" "$@"
}

# build PRESET [CMAKE OPTIONS]
build() {
  local preset=$1
  shift
  cmake -S "$root" --preset "$preset" "$@" >&2
  cmake --build "$root/build" --parallel "$(nproc)" >&2
}
