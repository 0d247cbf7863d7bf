"""Prints costs beside their floor, their target and the costs of other profilers."""

import statistics
from typing import Dict, NamedTuple, Optional, Sequence

# What is asked of a cost whose target lies below the floor.
MOST_OVER_FLOOR = 1.25


class Cost(NamedTuple):
    value: float
    least: float
    most: float


def median_and_range(values: Sequence[float]) -> Cost:
    return Cost(statistics.median(values), min(values), max(values))


class CostTable:
    """`nothing` is the figure for no cost: 0 for what is added, and 1 for a ratio."""

    def __init__(self, title: str, peers: Sequence[str], digits: int, nothing: float = 0) -> None:
        self.peers = peers
        self.digits = digits
        self.nothing = nothing
        print(f"\n{title}")
        self.print_line("", ["cost", "from", "to", "floor", "target", *peers], "")

    @staticmethod
    def print_line(name: str, cells: Sequence[str], verdict: str) -> None:
        print(f"  {name:30}{''.join(f'{cell:>9}' for cell in cells)}  {verdict}".rstrip(),
              flush=True)

    def add(self, name: str, cost: Cost, target: Optional[float] = None,
            floor: Optional[float] = None, peers: Optional[Dict[str, float]] = None) -> None:
        verdict = ""
        if target is not None and floor is not None and floor > target:
            limit = self.nothing + MOST_OVER_FLOOR * (floor - self.nothing)
            verdict = (f"{'met' if cost.value <= limit else 'MISSED'}: "
                       f"{limit:.{self.digits}f}, by the floor")
        elif target is not None:
            verdict = "met" if cost.value <= target else "MISSED"
        figures = [*cost, floor, target, *((peers or {}).get(peer) for peer in self.peers)]
        self.print_line(name, ["-" if figure is None else f"{figure:.{self.digits}f}"
                               for figure in figures], verdict)
