# shellcheck shell=bash
# Unpacks packages of another Debian release, and installs nothing.

# unpack_debian RELEASE ROOT PACKAGE...: with all that they need, down to the C
# library. ROOT appears only when it is complete.
unpack_debian() {
  local release=$1 root=$2 state=$2.apt mirror options package
  [[ ! -d $root ]] || return 0
  heading "These packages of Debian's $release will be unpacked into $root: ${*:3}"
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1)
  [[ -n $mirror ]] || die "apt knows no Debian mirror. Run 'apt-get update' as root"

  rm -rf "$state"
  mkdir -p "$state"/{lists/partial,archives/partial,sources.d} && : >"$state/status" || return
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" \
    >"$state/sources.list"
  options=(-qq -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state"
    -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/sources.d"
    -o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=1)
  apt-get "${options[@]}" --error-on=any update &&
    apt-get "${options[@]}" install -y --download-only --no-install-recommends "${@:3}" || return
  for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$state/root" || return
  done
  mv "$state/root" "$root" && rm -r "$state"
}

# wrap_program ROOT BINARY SCRIPT: the script runs the binary with ROOT's libraries.
wrap_program() {
  local root=$1 triple loader
  triple=$(gcc -print-multiarch)
  loader=$(find "$root" -path "*/$triple/ld-linux*" -print -quit)
  printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' \
    "$loader" "$root/usr/lib/$triple:$root/lib/$triple" "$2" >"$3.partial"
  chmod +x "$3.partial" && "$3.partial" --version && mv "$3.partial" "$3"
}

# unpack_perf RELEASE: makes build/perfs/RELEASE/perf.
unpack_perf() {
  local folder=$PWD/build/perfs/$1 binary
  [[ ! -x $folder/perf ]] || return 0
  unpack_debian "$1" "$folder/root" linux-perf || return

  # In bullseye, perf is a script that starts perf_5.10.
  binary=$(compgen -G "$folder/root/usr/bin/perf_[0-9]*") || binary=$folder/root/usr/bin/perf
  wrap_program "$folder/root" "$binary" "$folder/perf"
}
