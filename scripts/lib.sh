# shellcheck shell=bash
# Shared by the scripts beside it: installs what is missing, and builds.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

script=$(readlink -f "$0")
script_arguments=("$@")

build_packages=(g++ cmake ninja-build git libboost-dev libboost-program-options-dev libyaml-cpp-dev libfmt-dev
  libxxhash-dev libcereal-dev nlohmann-json3-dev libeigen3-dev libminizip-dev zlib1g-dev)

# shellcheck disable=SC2034 # The scripts use it.
report_packages=(python3-pandas python3-matplotlib python3-jinja2)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "$@"
  exit 3
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_install() {
  command -v apt-get >/dev/null && { ((EUID == 0)) || { command -v sudo >/dev/null && sudo -v 2>/dev/null; }; }
}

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
  can_install || die "Packages are missing. As root, run \`apt-get install ${missing[*]}\`," \
    "or put micromamba, mamba or conda on PATH, which needs no root. Then run this again."
  say "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_if_possible() {
  if [[ -n $(missing_packages "$@") ]] && can_install; then install_packages "$@"; fi
}

find_nvcc() {
  command -v nvcc >/dev/null || PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  command -v nvcc >/dev/null
}

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# Makes the environment of environment.yml in build-env, and runs this script again inside it.
restart_in_conda() {
  local client prefix=$root/build-env
  client=$(conda_client)
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
    say "Installing the packages of environment.yml, CUDA Toolkit included, into $prefix"
    rm -rf "$prefix"
    "$client" env create --yes --prefix "$prefix" --file "$root/environment.yml" >&2
    cp "$root/environment.yml" "$prefix/"
  fi
  local run=("$client" run --prefix "$prefix")
  [[ $client == */conda ]] && run+=(--no-capture-output)
  WARPSWEEP_IN_CONDA=1 exec "${run[@]}" "$script" "${script_arguments[@]}"
}

# Makes the toolchain ready, with these Debian packages beyond those that every build needs. Without nvcc, or
# without root for what is missing, it takes everything from conda-forge.
prepare_toolchain() {
  [[ -n ${WARPSWEEP_IN_CONDA-} ]] && return
  if find_nvcc && { [[ -z $(missing_packages "${build_packages[@]}" "$@") ]] || can_install; }; then
    install_packages "${build_packages[@]}" "$@"
  elif conda_client >/dev/null; then
    restart_in_conda
  elif ! find_nvcc; then
    die "nvcc is missing. Install the CUDA Toolkit, 12 or 13, from https://developer.nvidia.com/cuda-downloads," \
      "or put micromamba, mamba or conda on PATH, which needs no root. Then run this again."
  else
    install_packages "${build_packages[@]}" "$@"
  fi
}

# build PRESET [CMAKE OPTIONS]
build() {
  local preset=$1
  shift
  cmake -S "$root" --preset "$preset" "$@" >&2
  cmake --build "$root/build" --parallel "$(nproc)" >&2
}
