"""Run every learner on `default` and `1998`, and append each result to a JSON-lines file.

    python benchmarks/learners.py RESULTS.jsonl

Runs that the file already holds are skipped, so the campaign can be stopped and resumed.
`learners_ppo.py` adds the peer, and `learners_report.py` makes the tables and the figure.
"""

import argparse
import itertools
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xitek.learning import LEARNERS, CurvePoint, FixedPlan, learn
from xitek.learning.settings import DEFAULT_LEARNERS
from xitek.learning.training import CURVE_BATCHES
from xitek.process import BATCH, Episodes, Floats, Policy, Position, Stream, Values, begin, rollout
from xitek.search.baselines import choose_variety
from xitek.study import load_study
from xitek.wheat import WheatProcess

STUDIES = ("default", "1998")
TEST_BATCHES = 20
TUNING_BATCHES = 8
LONG_RUNS = ("rollout", "cma")
DOSE_STEP_KG_HA = 10


class Contest:
    """One study at one seed: its fixed plan, and the seasons on which all strategies meet."""

    def __init__(self, study: str, seed: int) -> None:
        self.study = study
        self.seed = seed
        self.process, plan = choose_variety(WheatProcess(load_study(study).problem()), seed, 1)
        # Seasons are drawn here, so that the first learner timed does not pay for all.
        self.training = self.seasons(Stream.TRAINING, TUNING_BATCHES)
        self.validation = self.seasons(Stream.VALIDATION, CURVE_BATCHES)
        self._test = self.seasons(Stream.TEST, TEST_BATCHES)
        self.fixed = plan.strategy
        self._fixed_on_validation = self.scores(self.fixed, self.validation).mean()
        self._fixed_on_test = self.scores(self.fixed, self._test)

    def seasons(self, stream: Stream, batches: int) -> list[Position[Any]]:
        firsts = range(0, batches * BATCH, BATCH)
        return [begin(self.process, Episodes(self.seed, stream, first, BATCH)) for first in firsts]

    def scores(self, policy: Policy, positions: list[Position[Any]]) -> Floats:
        return np.concatenate([rollout(self.process, policy, p).earned for p in positions])

    def record(
        self, path: Path, name: str, policy: Policy, curve: tuple[CurvePoint, ...] = ()
    ) -> None:
        gains = self.scores(policy, self._test) - self._fixed_on_test
        result = {
            "study": self.study,
            "seed": self.seed,
            "method": name,
            "fixed_score": self._fixed_on_test.mean(),
            "gain": gains.mean(),
            "gain_se": gains.std() / np.sqrt(len(gains)),
            "curve": [(n, cpu, mean - self._fixed_on_validation) for n, cpu, mean in curve],
        }
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(result) + "\n")
        print(f"{self.study:8}{self.seed:3} {name:14}{gains.mean():8.2f}", flush=True)


@dataclass(frozen=True)
class Formula:
    """The fixed plan, with N2 linear in soil nitrogen."""

    plan: FixedPlan
    usual_n_sol: float
    dose: float
    slope: float

    def decide(self, stage: int, known: Values, count: int) -> Values:
        decisions = dict(self.plan.decide(stage, known, count))
        if "qt_N2" in decisions:
            dose = self.dose - self.slope * (known["N_sol"] - self.usual_n_sol)
            decisions["qt_N2"] = np.round(dose / DOSE_STEP_KG_HA) * DOSE_STEP_KG_HA
        return decisions


def tuned_formula(contest: Contest) -> Formula:
    """Climb from slope to slope and dose to dose, on the training seasons."""
    stage = [stage.name for stage in contest.process.stages].index("N2")
    at_n2 = [rollout(contest.process, contest.fixed, p, until=stage) for p in contest.training]
    usual = float(np.mean([position.known["N_sol"] for position in at_n2]))
    dose, slope = contest.fixed.decisions["qt_N2"], 0.5
    scores: dict[tuple[float, float], float] = {}
    while True:
        for point in itertools.product(
            (dose - 5, dose, dose + 5), (slope - 0.125, slope, slope + 0.125)
        ):
            if point not in scores:
                scores[point] = contest.scores(Formula(contest.fixed, usual, *point), at_n2).mean()
        best = max(scores, key=scores.__getitem__)
        if best == (dose, slope):
            return Formula(contest.fixed, usual, dose, slope)
        dose, slope = best


def best_dose_change(contest: Contest) -> FixedPlan:
    """The best on validation seasons of 10 or 20 kg more, less or moved, or a pass dropped."""
    plan = contest.fixed.decisions
    doses = [name for name in plan if name.startswith("qt_")]
    changes = [{name: shift} for name in doses for shift in (-20, -10, 10, 20, -plan[name])]
    changes += [
        {giver: -moved, taker: moved}
        for giver, taker in itertools.permutations(doses, 2)
        for moved in {10, 20, plan[giver]}
    ]
    highest = {d.name: d.levels[-1] for stage in contest.process.stages for d in stage.decisions}
    rivals = [
        FixedPlan(contest.fixed.stages, plan | {n: plan[n] + shift for n, shift in change.items()})
        for change in changes
        if all(shift and 0 <= plan[n] + shift <= highest[n] for n, shift in change.items())
    ]
    return max(rivals, key=lambda rival: contest.scores(rival, contest.validation).mean())


def read_results(path: Path) -> list[dict[str, Any]]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def methods(seed: int, options: argparse.Namespace) -> Iterator[str]:
    yield from ("q", "rollout")  # by default, r and rh decide as q does
    if seed <= options.other_seeds:
        yield from ("dose-change", "formula")
        yield from (name for name in LEARNERS if name not in DEFAULT_LEARNERS)
    if seed <= options.long_seeds:
        yield from (f"{name} ×10" for name in options.long)


def run(contest: Contest, method: str, path: Path) -> None:
    if method == "dose-change":
        contest.record(path, method, best_dose_change(contest))
    elif method == "formula":
        contest.record(path, method, tuned_formula(contest))
    else:
        name, _, effort = method.partition(" ×")
        learned = learn(
            name, contest.process, contest.seed, start=contest.fixed, effort=int(effort or 1)
        )
        contest.record(path, method, learned.policy, learned.curve)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="for q and rollout")
    parser.add_argument("--other-seeds", type=int, default=3, help="for the other learners")
    parser.add_argument("--long-seeds", type=int, default=3, help="for ten times the budget")
    parser.add_argument("--long", nargs="*", default=LONG_RUNS, help="the learners given it")
    options = parser.parse_args()
    done = {(r["study"], r["seed"], r["method"]) for r in read_results(options.results)}
    for seed, study in itertools.product(range(1, options.seeds + 1), STUDIES):
        wanted = [m for m in methods(seed, options) if (study, seed, m) not in done]
        if wanted:
            contest = Contest(study, seed)
            for method in wanted:
                run(contest, method, options.results)
    print(f"{time.process_time() / 60:.1f} CPU minutes")


if __name__ == "__main__":
    main()
