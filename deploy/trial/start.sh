#!/bin/bash
# Runs a one-node Slurm with sshd, and writes what the portal needs to reach it.
set -euo pipefail
site=/etc/slipway
here=$(dirname "$0")

mkdir -p $site/{accounts,clusters.d,ssh} /run/{munge,sshd} /var/lib/slurm/{state,spool}
for key in $site/ssh/key /var/lib/slurm/host_key; do
    [ -f $key ] || ssh-keygen -q -t ed25519 -N '' -f $key
done
chown slipway $site/ssh/key
echo "slurm $(cat /var/lib/slurm/host_key.pub)" > $site/ssh/known_hosts
printf '%s\n' "IdentityFile $site/ssh/key" "UserKnownHostsFile $site/ssh/known_hosts" > $site/ssh/config
getent passwd researcher author > $site/accounts/passwd
getent group researcher author > $site/accounts/group
cp "$here/slurm.yml" $site/clusters.d/

chown munge /run/munge
[ -f /etc/munge/munge.key ] || runuser -u munge -- /usr/sbin/mungekey
runuser -u munge -- /usr/sbin/munged --force
/usr/sbin/sshd -D -e -f "$here/sshd_config" &
slurmctld -D &
slurmd -D &
wait -n  # the container ends with the first of them
