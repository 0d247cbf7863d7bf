"""The findings on LAMMPS's balance example, against LAMMPS's own timing table."""

import re
import shutil
from pathlib import Path
from typing import Any, Dict, List, Tuple

from measuring import Bench, heading, show, under

EXAMPLE = Path("/usr/share/lammps/examples/balance/in.balance")
SIZES = ["-var", "x", "200", "-var", "y", "100", "-var", "d", "80"]
WAITS = ("late_sender", "late_receiver", "collective_imbalance")


def run(bench: Bench, script: str) -> Tuple[Any, float]:
    """The report, and how much longer one rank computes than the other by LAMMPS's table."""
    (bench.folder / "in.lammps").write_text(script)
    output = bench.run(["mpirun.openmpi", "-np", "2",
                        *under(bench.ours, "lmp", "-in", "in.lammps", "-log", "none", *SIZES)])
    sections = re.findall(r"(?m)^(?:Pair|Neigh|Modify) +\| (\S+) +\| \S+ +\| (\S+)", output)
    return bench.last_report(), sum(float(most) - float(least) for least, most in sections)


def measure(bench: Bench) -> None:
    if not (shutil.which("lmp") and EXAMPLE.exists()):
        print("\nSkipped the balance example: install lammps and lammps-examples.")
        return
    balanced = EXAMPLE.read_text().replace("10000", "1000")
    uneven = re.sub(r"(?m)^(fix +10|thermo_style).*", "", balanced)
    figures: Dict[str, List[float]] = {}
    for _ in range(bench.rounds):
        (before, uneven_s), (after, _) = run(bench, uneven), run(bench, balanced)
        waits = [each for each in before["findings"] if each["kind"] in WAITS]
        for name, value in {
            "uneven work by LAMMPS, s": uneven_s,
            "cost of the waits over that": sum(each["cost_s"] for each in waits) / uneven_s,
            "gain by sharing out their work, s": sum(each["cost_s"] for each in waits) / 2,
            "top finding's gain at most, s": before["findings"][0]["gain_s"],
            "measured gain, s": before["job"]["wall_s"] - after["job"]["wall_s"],
            "load balance, uneven": before["efficiency"]["mpi_load_balance"],
            "load balance, balanced": after["efficiency"]["mpi_load_balance"],
        }.items():
            figures.setdefault(name, []).append(value)
    heading("LAMMPS's balance example on 2 ranks, without and with its fix balance")
    for name, values in figures.items():
        show(name, values)
