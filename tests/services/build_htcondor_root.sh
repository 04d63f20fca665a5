#!/bin/bash
# Builds a minimal Debian 13 with HTCondor in it, since Debian 12 has no package, and prints its
# path. It needs root and debootstrap. A finished build is kept and used again.
set -euo pipefail

root="${XDG_CACHE_HOME:-$HOME/.cache}/slipway/htcondor-debian-13"
mkdir -p "${root%/*}"
exec 9>"$root.lock"
flock 9

debian_mirror() {
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | awk 'NR == 1'
}

build() {
  local mirror
  mirror=$(debian_mirror)
  if [ -z "$mirror" ]; then
    echo "apt knows no Debian mirror. Run: apt-get update"
    exit 1
  fi
  rm -rf --one-file-system "$root"
  # What these two mount goes away with the namespace, even if they are interrupted.
  unshare --mount debootstrap --variant=minbase trixie "$root" "$mirror"
  cp /etc/hosts /etc/resolv.conf "$root/etc/"
  apt-config dump | awk '/^Acquire::https?::Proxy/' >"$root/etc/apt/apt.conf.d/90proxy"
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d" # start no daemon
  chmod +x "$root/usr/sbin/policy-rc.d"
  # debootstrap's own --include stops at one of the package's virtual dependencies.
  DEBIAN_FRONTEND=noninteractive unshare --mount-proc="$root/proc" chroot "$root" sh -ec '
    apt-get update
    apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io condor
    apt-get clean'
  touch "$root/.complete"
}

[ -e "$root/.complete" ] || build >&2
echo "$root"
