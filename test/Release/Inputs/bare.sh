#!/bin/bash
# bare.sh ROOT HOSTS COMMAND...: runs the command as an ordinary user, who sees
# only the libraries and programs of ROOT, the folder HOSTS and the current one.
# From glibc 2.41 on, conda-forge's Julia starts only with an executable stack.
root=$1 hosts=$2
shift 2
exec bwrap --unshare-user --uid 1000 --gid 1000 --cap-drop ALL \
  --ro-bind "$root/usr" /usr --ro-bind "$(realpath "$root/lib64")" /lib64 \
  --symlink usr/lib /lib --symlink usr/bin /bin --dev /dev --ro-bind /proc /proc --tmpfs /tmp \
  --ro-bind "$hosts" "$hosts" --bind "$PWD" "$PWD" \
  --clearenv --setenv HOME "$PWD" --setenv PATH /nowhere \
  --setenv GLIBC_TUNABLES glibc.rtld.execstack=2 -- "$@"
