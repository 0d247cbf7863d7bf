"""Two hosts made from namespaces. Each has its own name, network, processes and /dev/shm, and they
can reach only each other."""

import contextlib
import shutil
import subprocess

import pytest

ISOLATE = ["unshare", "--user", "--map-root-user", "--net", "--uts", "--ipc", "--mount", "--pid",
           "--fork", "--mount-proc", "--kill-child"]

# The first host's init. The second host is nested in it, and both end with its standard input.
SET_UP = r"""
set -e
cd "$1"
PATH=$PATH:/usr/sbin:/sbin
printf '127.0.0.1 localhost\n192.0.2.1 first\n192.0.2.2 second\n' >hosts
mount --bind hosts /etc/hosts
boot='hostname $0; mount -t tmpfs tmpfs /dev/shm; mount -t sysfs sysfs /sys; ip link set lo up'
sh -ec "$boot" first
mkfifo booted
unshare --net --uts --ipc --mount --pid --fork --mount-proc \
    sh -ec "$boot; echo >booted; while :; do sleep 1000; done" second &
read -r _ <booted
echo $! >second.pid
ip link add eth0 type veth peer name eth0 netns $!
link='ip address add 192.0.2.$0/24 dev eth0; ip link set eth0 up'
sh -ec "$link" 1
nsenter --target $! --net sh -ec "$link" 2
await_link='until ip link show eth0 | grep -q "state UP"; do sleep 0.05; done'
sh -c "$await_link"
nsenter --target $! --net sh -c "$await_link"
echo ready
read -r _
"""

# As with the real one, the command gets none of the caller's environment.
SSH = r"""#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
enter=
if [ "$1" = second ]; then
    pid=$(cat "$(dirname "$0")/second.pid")
    enter="nsenter --target $pid --net --uts --ipc --mount --pid=/proc/$pid/ns/pid_for_children"
fi
shift
exec $enter env -i PATH="$PATH" HOME="$HOME" TMPDIR=/dev/shm sh -c "$*"
"""


def require_namespaces():
    if subprocess.run([*ISOLATE, "true"], stderr=subprocess.DEVNULL).returncode != 0:
        pytest.skip("this machine does not let its user make namespaces")


@contextlib.contextmanager
def two_hosts(folder):
    """Puts an `ssh` in the folder, and gives the words that run a command on the first host."""
    require_namespaces()
    if not shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin"):
        pytest.skip("iproute2 is not installed")
    (folder / "ssh").write_text(SSH)
    (folder / "ssh").chmod(0o755)
    with subprocess.Popen([*ISOLATE, "sh", "-c", SET_UP, "sh", folder], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as first:
        assert first.stdout.readline() == "ready\n"
        yield ["nsenter", f"--target={first.pid}", "--user", "--preserve-credentials", "--net",
               "--uts", "--ipc", "--mount", f"--pid=/proc/{first.pid}/ns/pid_for_children"]
