# shellcheck shell=bash
# What the scripts in this folder share. Sourcing it moves to the checkout's top.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

# Debian's packages. With "package=command", any such command on PATH will do.
build_packages=(cmake=cmake ninja-build=ninja "g++=g++" llvm-22-dev llvm-19-dev)
build_packages+=(zlib1g-dev)
build_packages+=(libdw-dev libzstd-dev pkg-config=pkg-config)
profile_packages=(linux-perf=perf binutils=addr2line clang-22)
# shellcheck disable=SC2034
demo_packages=("${build_packages[@]}" "${profile_packages[@]}")
# shellcheck disable=SC2034
test_packages=(
  "${demo_packages[@]}"
  llvm-22-tools llvm-19-tools clang-19 clang-tools-22 mlir-22-tools lld-22
  clang-tools-19 mlir-19-tools libclang-rt-19-dev
  libclang-rt-22-dev libasmjit-dev libgtest-dev libgmock-dev libbenchmark-dev
  dpkg-dev elfutils=eu-stack chromium=chromium
  nodejs=node strace=strace git=git python3=python3
  file=file gdb=gdb lldb-22 libc6-dbg xz-utils=xz
  chromium-driver=chromedriver python3-selenium golang-go=go
)
# shellcheck disable=SC2034
lint_packages=(
  clang-format-22 clang-tidy-22 shellcheck=shellcheck flake8=flake8 mypy=mypy
)

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$jobs

heading() { printf '\n== %s\n' "$*"; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

is_installed() {
  if [[ $1 == *=* ]]; then
    has "${1#*=}"
  else
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
  fi
}

# has_or_can_install PACKAGE...: sudo may ask for a password.
has_or_can_install() {
  local entry
  for entry; do
    is_installed "$entry" && continue
    grep -qsx VERSION_CODENAME=bookworm /etc/os-release || return
    ((EUID == 0)) || { has sudo && sudo -v; }
    return
  done
}

# install_missing PACKAGE...
install_missing() {
  local entry missing=() as_root=()
  for entry; do
    is_installed "$entry" || missing+=("${entry%=*}")
  done
  ((${#missing[@]})) || return 0

  has apt-get || die "this script needs Debian's apt-get, to install:" \
    "${missing[*]}. docs/reference.md says how to build without it."
  heading "These packages are missing, and will be installed: ${missing[*]}"
  local install=(apt-get install -y --no-install-recommends "${missing[@]}")
  local advice="Run this as root, then run $0 again:

    apt-get update && ${install[*]}"
  if ((EUID != 0)); then
    has sudo || die "you are not root, and there is no sudo. $advice"
    as_root=(sudo)
  fi
  # One unreachable source fails the update, but need not fail the install.
  "${as_root[@]}" apt-get update -q || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" ||
    die "the packages could not be installed. $advice"
}

# configure TREE [CMAKE-ARGUMENT...]
configure() {
  local tree=$1 generator=() launcher=
  shift
  # A tree that was made by hand keeps its generator.
  [[ -e $tree/CMakeCache.txt ]] || generator=(-G Ninja)
  if has ccache; then launcher=ccache; fi
  cmake -S . -B "$tree" "${generator[@]}" --log-level=WARNING \
    -DCMAKE_CXX_COMPILER_LAUNCHER=$launcher -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}

# build TREE TARGET...
build() { cmake --build "$1" --target "${@:2}"; }

# build/ is for LLVM 22, and holds build/llvm19 for the plugin's second module.
configure_main() {
  configure build -DLLVM_DIR=/usr/lib/llvm-22/lib/cmake/llvm \
    -DJITSIGHT_EXTRA_LLVM_DIRS=/usr/lib/llvm-19/lib/cmake/llvm "$@"
}

# With the tests, which compile faster at -O1.
configure_tests() {
  configure_main -DJITSIGHT_WERROR=ON -DJITSIGHT_BUILD_TESTS=ON -DJITSIGHT_TEST_FLAGS=-O1
}

# build_main TARGET...
build_main() { configure_tests && build build "$@"; }
