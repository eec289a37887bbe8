# shellcheck shell=bash
# Shared by the scripts beside it: installs what is missing, and builds.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

script=$(readlink -f "$0")
script_arguments=("$@")

build_packages=(g++ cmake ninja-build git libboost-dev libboost-program-options-dev libyaml-cpp-dev libfmt-dev
  libxxhash-dev libcereal-dev nlohmann-json3-dev libeigen3-dev libzip-dev)

# shellcheck disable=SC2034 # The scripts use it.
report_packages=(python3-pandas python3-matplotlib python3-plotly python3-jinja2)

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

# is_at_most VERSION VERSION...
is_at_most() { printf '%s\n' "$@" | sort -V --check=quiet; }

nvcc_version() { "$1" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p'; }

# Prints the GPUs' architectures, such as 90. On a login node, CUDAARCHS stands for the compute nodes' GPUs.
gpu_architectures() {
  local gpus=${CUDAARCHS-}
  [[ -n $gpus ]] || gpus=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .) || true
  grep -oE '[0-9]+' <<<"$gpus" || true
}

# Prints the newest CUDA that suits the driver and the GPUs, such as 12.4, or nothing if that is unknown. On a login
# node, CONDA_OVERRIDE_CUDA stands for the compute nodes' driver.
newest_suitable_cuda() {
  local driver=${CONDA_OVERRIDE_CUDA-}
  [[ -n $driver ]] ||
    driver=$(nvidia-smi 2>/dev/null | sed -nE 's/.*CUDA (UMD )?Version: *([0-9]+\.[0-9]+).*/\2/p') || true
  {
    [[ -z $driver ]] || echo "$driver"
    if grep -qxE '7[02]' <<<"$(gpu_architectures)"; then echo 12.9; fi # CUDA 13 has dropped Volta.
  } | sort -V | head -n 1
}

# Prints the oldest CUDA that can compile for all of the GPUs.
oldest_suitable_cuda() {
  {
    echo 12.0
    gpu_architectures | sed -nE 's/^(100|101|120)$/12.8/p; s/^(103|121)$/12.9/p; s/^110$/13.0/p'
  } | sort -V | tail -n 1
}

# Succeeds if there is an nvcc that warpsweep can use here. A driver runs any toolkit of its own major version.
find_nvcc() {
  local oldest newest version folder
  oldest=$(oldest_suitable_cuda)
  newest=$(newest_suitable_cuda)
  for folder in "" "${CUDA_HOME:-/usr/local/cuda}/bin"; do
    version=$(nvcc_version "${folder:+$folder/}nvcc") || continue
    if is_at_most "$oldest" "$version" && is_at_most "${version%%.*}" "${newest:-$version}"; then
      PATH=${folder:+$folder:}$PATH
      return
    fi
  done
  return 1
}

# Prints environment.yml with the toolkit limited to the driver's version. A driver cannot compile newer PTX.
conda_environment() {
  local newest
  newest=$(newest_suitable_cuda)
  is_at_most 12.1 "${newest:-12.1}" ||
    die "The driver runs CUDA up to $newest, and the packages of conda-forge need 12.1. Update the driver, or install" \
      "the CUDA Toolkit 12.0 if it runs that."
  sed "s/\(- cuda-version[^ ]*\).*/\1${newest:+,<=$newest}/" "$root/environment.yml"
}

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# Runs this script again inside the environment in that folder.
run_in_conda() {
  local run
  run=("$(conda_client)" run --prefix "$1")
  [[ ${run[0]} == */conda ]] && run+=(--no-capture-output)
  WARPSWEEP_IN_CONDA=1 exec "${run[@]}" "$script" "${script_arguments[@]}"
}

# Makes the environment of environment.yml in build-env, and runs this script again inside it.
restart_in_conda() {
  local client kept newest prefix=$root/build-env
  client=$(conda_client)
  kept=$(nvcc_version "$prefix/bin/nvcc") || true
  newest=$(newest_suitable_cuda)
  # A toolkit stays for as long as it suits, so that a login node and a compute node can share the environment.
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml" ||
    ! is_at_most "$(oldest_suitable_cuda)" "$kept" "${newest:-$kept}"; then
    mkdir -p "$root/build"
    conda_environment >"$root/build/environment.yml"
    say "Installing the packages of environment.yml, CUDA Toolkit included, into $prefix"
    rm -rf "$prefix" "$root/build/CMakeCache.txt" "$root/build/CMakeFiles" # CMake remembers its compilers.
    "$client" env create --yes --prefix "$prefix" --file "$root/build/environment.yml" >&2
    cp "$root/environment.yml" "$prefix/"
  fi
  run_in_conda "$prefix"
}

# Makes the toolchain ready, with these Debian packages beyond those that every build needs. Without a suitable
# nvcc, or without root for what is missing, it takes everything from conda-forge.
prepare_toolchain() {
  [[ -n ${WARPSWEEP_IN_CONDA-} ]] && return
  if find_nvcc && { [[ -z $(missing_packages "${build_packages[@]}" "$@") ]] || can_install; }; then
    install_packages "${build_packages[@]}" "$@"
  elif conda_client >/dev/null; then
    restart_in_conda
  elif ! find_nvcc; then
    local newest
    newest=$(newest_suitable_cuda)
    die "No suitable nvcc was found. Install the CUDA Toolkit," \
      "version $(oldest_suitable_cuda) or later${newest:+ and at most $newest}," \
      "from https://developer.nvidia.com/cuda-downloads," \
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
