"""What learning over the variants gains against learning on the one fitted model.

Run: python benchmarks/variants.py REFERENCE_FOLDER --fresh 1 fresh.toml
     python benchmarks/fresh_variants.py fresh.toml [SEEDS]

Both sheets of each seed sow one variety, and are scored on variants that neither search has met.
"""

import sys
from pathlib import Path

import numpy as np

import xitek
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import Language
from xitek.process import Episodes, Stream
from xitek.scoring.playing import goal_gain, play_all
from xitek.study.setting import resolve
from xitek.wheat import WheatProcess

SEASONS = Episodes(0, Stream.TEST, 0, 20_480)
ONE_MODEL = {"remaining_errors": {}}  # parameters that change nothing, and have no variants


def main(fresh: Path, seeds: int = 3) -> None:
    study = xitek.revise(
        "default", field={"varieties": ["Chevignon"]}, search={"test_seasons": 1024}
    )
    problem = resolve(xitek.revise(study, field={"parameters": str(fresh)})).problem
    studies = {"variants": study, "one model": xitek.revise(study, field={"parameters": ONE_MODEL})}
    gains, say = [], Language("en")
    for seed in range(1, seeds + 1):
        runs = {name: xitek.explore(own, seed=seed, jobs=1) for name, own in studies.items()}
        sheets = {name: run.rules for name, run in runs.items()}
        sheets["practice"] = runs["variants"].baselines.practice
        policies = {name: RulePolicy(sheet) for name, sheet in sheets.items()}
        played = play_all(WheatProcess(problem), policies, SEASONS)
        for own, other in (("variants", "practice"), ("one model", "practice"), [*studies]):
            gain = goal_gain(played[own], played[other], problem.goal)
            print(f"Seed {seed}, {own} against {other}: {say.gain(gain)}", flush=True)
        gains.append(gain.mean)
    print(f"Mean: {np.mean(gains):+.1f} €/ha, from {min(gains):+.1f} to {max(gains):+.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
