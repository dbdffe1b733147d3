# shellcheck shell=bash
# Shared by the scripts in tools/: where things are, which back end to use, and how to install packages.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034  # Read by the scripts that source this file.
deps=${QUADRIGA_DEPS:-$root/build/deps}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() { printf '== %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

have_gpu() { have nvidia-smi && nvidia-smi -L 2>/dev/null | grep -q '^GPU'; }

# Prints the back end: the one asked for, else CUDA where it can be both built and run.
choose_backend() {
  case ${1:-} in
    host | cuda) echo "$1" ;;
    '')
      if have nvcc && have_gpu; then
        say "Back end: cuda (found a GPU and nvcc)"
        echo cuda
      else
        say "Back end: host, with OpenMP (cuda needs both a GPU and nvcc)"
        echo host
      fi
      ;;
    *) die "unknown back end '$1'; use host or cuda" ;;
  esac
}

# The same for the scripts that also take sanitize, which is a second preset for the host.
choose_preset() {
  if [[ ${1:-} == sanitize ]]; then echo sanitize; else choose_backend "${1:-}"; fi
}

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing. Where it may not, modules may stand in for them.
install_packages() {
  if ! have apt-get; then
    say "This system has no apt. Install or load what Debian calls: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if [[ $EUID -ne 0 ]] && ! { have sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; }; then
    say "Without root, these cannot be installed. Load modules that have them, or ask an administrator to run"
    say "  apt-get install ${missing[*]}"
    return
  fi
  say "Installing ${missing[*]}"
  # One unreachable third-party source fails the update, yet does not matter to these packages.
  as_root apt-get -qq update || say "Some package lists could not be updated"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

codename() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# Runs apt-get in a folder, on a source of its own at the system's mirror. It needs no root.
# Usage: private_apt FOLDER deb|deb-src "RELEASE COMPONENT" ARGUMENT...
private_apt() (
  mkdir -p "$1"/{lists/partial,parts} && cd "$1" || exit
  # shellcheck disable=SC2016  # apt expands these fields.
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
    awk -v own="^($(codename)|stable|oldstable)$" -v kind="$2" -v release="$3" \
      '$2 ~ own && $3 == "main" { print kind, $1, release }' | sort -u >sources.list
  [[ -s sources.list ]] || die "apt has no source for this system's own release"
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/parts"
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update && "${apt[@]}" "${@:4}"
)

# Lets Open MPI start as root, and start more ranks than there are cores.
relax_mpirun() {
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe # Open MPI 5.
}

# MPI and hwloc leak at their start, in modules that are unloaded before a leak could be put down to them.
set_sanitizer_options() {
  export ASAN_OPTIONS=detect_leaks=0:${ASAN_OPTIONS:-} UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS:-}
}

# Prints the prefix of a Kokkos for this back end that the site provides, as a module or Spack does, if there is one.
site_kokkos() {
  local prefix prefixes found
  IFS=: read -ra prefixes <<<"${Kokkos_ROOT:-}:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -n $prefix && -f $prefix/include/KokkosCore_config.h ]] || continue
    found=host
    if grep -q '^#define KOKKOS_ENABLE_CUDA$' "$prefix/include/KokkosCore_config.h"; then found=cuda; fi
    if [[ $found == "$1" ]]; then
      echo "$prefix"
      return
    fi
  done
  return 1
}
