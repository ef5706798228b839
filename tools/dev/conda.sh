# shellcheck shell=bash
# Tools from conda-forge. They go below build/, and need no root.

conda=$PWD/build/conda
# shellcheck disable=SC2034
portable_tree=$conda/tree

# conda_environment PREFIX PACKAGE...: is made anew when the packages change.
conda_environment() {
  local prefix=$1 wanted=${*:2} client
  local made=$prefix/conda-meta/jitsight-packages
  [[ ! -e $made || $(<"$made") != "$wanted" ]] || return 0
  client=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $client ]] || die "this needs micromamba, mamba or conda on PATH, to install" \
    "conda-forge's $wanted. micromamba is one file, and needs no root."
  heading "These packages of conda-forge will be installed into $prefix: $wanted"
  rm -rf "$prefix"
  MAMBA_ROOT_PREFIX=$conda/cache CONDA_PKGS_DIRS=$conda/cache/pkgs \
    "$client" create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" ||
    die "conda-forge's $wanted could not be installed."
  echo "$wanted" >"$made"
}

# Installs what builds for glibc 2.28, and sets `portable` to CMake's arguments.
#
# A module uses its host's libstdc++, so the compiler is an old one. LLVM's static
# libraries need the libstdc++ that they were built with, which is linked in.
portable_toolchain() {
  local machine compiler=$conda/compiler libraries=$conda/libraries
  machine=$(uname -m)
  local platform=linux-${machine/x86_64/64} triple=$machine-conda-linux-gnu
  conda_environment "$compiler" "gxx_impl_$platform=10" libstdcxx-ng=10 "sysroot_$platform=2.28"
  conda_environment "$libraries" llvmdev=22 "libstdcxx-devel_$platform=14" \
    elfutils zlib zstd liblzma-devel cmake ninja pkg-config
  PATH=$libraries/bin:$PATH

  # All that these specs add is an RPATH into the environment.
  rm -f "$compiler/lib/gcc/$triple"/*/specs
  # The linker takes -lstdc++ from this folder. One function that make_shared()
  # calls is newer than the libstdc++ of such a system, so modules get a copy.
  mkdir -p "$conda/c++"
  (
    cd "$conda/c++" && rm -f ./* &&
      ln -s "$libraries/lib/gcc/$triple"/*/libstdc++.a . &&
      "$compiler/bin/$triple-ar" x "$compiler/lib/gcc/$triple"/*/libstdc++.a shared_ptr.o &&
      "$compiler/bin/$triple-ar" rc libnewer.a shared_ptr.o &&
      echo "INPUT(-lnewer \"$compiler/lib/libstdc++.so\")" >libstdc++.so
  )
  # shellcheck disable=SC2034
  portable=(
    -DCMAKE_C_COMPILER="$compiler/bin/$triple-gcc"
    -DCMAKE_CXX_COMPILER="$compiler/bin/$triple-g++"
    -DCMAKE_CXX_COMPILER_LAUNCHER="$(type -P ccache || true)"
    -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG"
    -DCMAKE_{EXE,MODULE}_LINKER_FLAGS="-L$conda/c++"
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
    -DCMAKE_PREFIX_PATH="$libraries" -DLLVM_DIR="$libraries/lib/cmake/llvm"
    -DCMAKE_INSTALL_LIBDIR=lib -DJITSIGHT_SELF_CONTAINED=ON
  )
}
