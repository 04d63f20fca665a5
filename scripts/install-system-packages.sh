#!/usr/bin/env bash
# Installs the Debian packages that the given lists name and this machine lacks.
# Without root or apt it names them and succeeds, so that Slipway runs with what is there.
set -euo pipefail

is_present() {
  local package=$1 program=${2:-}
  if [ -n "$program" ] && PATH=$PATH:/usr/sbin command -v "$program" >/dev/null; then return; fi
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ]
}

missing=()
while read -r package program; do
  is_present "$package" "$program" || missing+=("$package")
done < <(sed 's/#.*//; /^[[:space:]]*$/d' "$@")
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
if [ "$(id -u)" != 0 ]; then as_root=(sudo --non-interactive); fi
if ! command -v apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
  echo "These system packages are missing, and installing them needs root and apt."
  echo "Slipway goes on without what they provide (see $*):"
  echo "    sudo apt-get install --no-install-recommends ${missing[*]}"
  exit 0
fi

echo "Installing system packages with apt: ${missing[*]}"
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
