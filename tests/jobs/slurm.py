"""A real Slurm with two nodes, n1 and n2, and a login node, all made from namespaces. Each has its
own name and /dev/shm. They share the other files, and a network that reaches nothing else."""

import contextlib
import os
import shutil
import subprocess

import pytest

ISOLATE = ["unshare", "--net", "--uts", "--ipc", "--mount", "--pid", "--fork", "--mount-proc",
           "--kill-child"]
TOOLS = ["ip", "munged", "slurmctld", "slurmd", "srun"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation=/run/controller
SlurmctldPidFile=/run/controller.pid
SlurmdSpoolDir=/run/%n/spool
SlurmdPidFile=/run/%n/pid
TmpFS=/run/%n/tmp
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MessageTimeout=60
NodeName=n1 Port=6821 CPUs=32
NodeName=n2 Port=6822 CPUs=32
PartitionName=all Nodes=n1,n2 Default=YES
"""

# The init of the cluster. When its standard input ends, so does every daemon and job.
SET_UP = r"""
set -e
cd "$1"
PATH=$PATH:/usr/sbin:/sbin
hostname login
printf '127.0.0.1 localhost login n1 n2\n' >hosts
mount --bind hosts /etc/hosts
site=/etc/openmpi/openmpi-mca-params.conf  # for the jobs that get no variables
{ cat $site; echo; echo 'btl_tcp_if_include = lo'; } >openmpi.conf
mount --bind openmpi.conf $site
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs tmpfs /dev/shm
mount -t sysfs sysfs /sys
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # getaddrinfo takes 127.0.0.1 alone for no network
(umask 077; head -c 128 /dev/urandom >/run/munge.key)
munged --force --socket=/run/munge.socket --key-file=/run/munge.key --pid-file=/run/munge.pid \
    --seed-file=/run/munge.seed --log-file="$PWD/munged.log"
echo CgroupPlugin=cgroup/v1 >cgroup.conf  # version 2 would ask systemd for a scope
mkdir /run/controller
slurmctld -D >slurmctld.log 2>&1 &
until grep -qs 'Running as primary' slurmctld.log; do kill -0 $!; sleep 0.05; done
boot='hostname $0; mount -t tmpfs tmpfs /dev/shm; exec slurmd -D -N $0'
for node in n1 n2; do
    mkdir -p /run/$node/spool /run/$node/tmp
    unshare --uts --mount sh -ec "$boot" $node >$node.log 2>&1 &
done
timeout 60 sh -c 'until [ "$(sinfo -h -o "%t %D")" = "idle 2" ]; do sleep 0.1; done'
echo ready
read -r _
"""


@contextlib.contextmanager
def cluster(folder):
    """Gives the words that run a command on the login node. The daemons' logs go in the folder."""
    missing = [tool for tool in TOOLS
               if not shutil.which(tool, path=os.environ["PATH"] + ":/usr/sbin:/sbin")]
    if missing:
        pytest.skip(f"Slurm cannot start without {', '.join(missing)}")
    # A user namespace will not do, as slurmd sets the groups of each task.
    if os.geteuid() != 0 or subprocess.run([*ISOLATE, "true"], capture_output=True).returncode:
        pytest.skip("Slurm's daemons need a root who may make namespaces")
    configuration = folder / "slurm.conf"
    configuration.write_text(CONFIGURATION)
    with subprocess.Popen([*ISOLATE, "sh", "-c", SET_UP, "sh", folder], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True,
                          env={"PATH": os.environ["PATH"], "SLURM_CONF": configuration}) as init:
        assert init.stdout.readline() == "ready\n", f"Slurm did not start: see the logs in {folder}"
        yield ["nsenter", f"--target={init.pid}", "--net", "--uts", "--ipc", "--mount",
               f"--pid=/proc/{init.pid}/ns/pid_for_children", "env", f"SLURM_CONF={configuration}"]


class Slurm:
    """Runs a Job's commands on the login node, in its folder and with its environment."""

    def __init__(self, enter, job):
        self.job = job
        self.cache = job.folder.parent / "cache"
        self.login = [*enter[:-1], f"--chdir={job.folder}", enter[-1]]
        job.environment = {name: value for name, value in job.environment.items()
                           if not name.startswith(("SLURM_", "SBATCH_", "SALLOC_", "SRUN_"))}
        job.environment.update(PATH=f"{job.mpiprof.parent}:{job.environment['PATH']}",
                               OMPI_MCA_oob_tcp_if_include="lo", XDG_CACHE_HOME=str(self.cache))

    @staticmethod
    def plugin(mpi):
        """The value for `srun --mpi` or SLURM_MPI_TYPE."""
        return "pmix" if mpi.is_open_mpi else "pmi2"

    def srun(self, mpi, ranks, nodes=2):
        """The counterpart of Mpi.launch."""
        if mpi.is_intel:
            self.job.environment["I_MPI_PMI_LIBRARY"] = "libpmi2.so.0"
        return ["srun", f"--mpi={self.plugin(mpi)}", f"--nodes={nodes}", f"--ntasks={ranks}"]

    def run(self, *command, **options):
        """As Job.run."""
        return self.job.run(*self.login, *command, **options)

    def submit(self, script, *options, **variables):
        """Starts a batch job with these lines of bash, and gives its number."""
        (self.job.folder.parent / "batch").write_text("#!/bin/bash\n" + script)
        return self.run("sbatch", "--parsable", f"--output={self.job.folder.parent}/%j.out",
                        *options, self.job.folder.parent / "batch", **variables).stdout.strip()

    def finish(self, number):
        """Waits for a batch job, and gives all that it printed. `sbatch --wait` polls slowly."""
        self.run("sh", "-c", 'while [ "$(squeue -h -j $0)" ]; do sleep 0.1; done', number)
        return (self.job.folder.parent / f"{number}.out").read_text()

    def batch(self, script, *options, **variables):
        return self.finish(self.submit(script, *options, **variables))

    def on_nodes(self, script):
        return self.run("srun", "--mpi=none", "--nodes=2", "sh", "-c", script).stdout

    def wipe_memory(self):
        self.on_nodes("rm -rf /dev/shm/mpiprof-*")

    def files_in_memory(self):
        return self.on_nodes("find /dev/shm -path '/dev/shm/mpiprof-*/*'").split()

    def cancel_all(self):
        self.run("scancel", "--user=root", "--quiet")
