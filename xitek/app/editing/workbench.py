"""A results folder, with seasons kept at hand so that any sheet is scored at once."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import rules
import weather
from rules.names import fold
from xitek.app.editing.effects import Effect, cautions_on, effects_of
from xitek.app.editing.listing import sheet_files
from xitek.app.editing.years import (
    KindOfYear,
    SeasonStory,
    kinds_of_year,
    season_story,
    weather_figures,
)
from xitek.errors import InputError, as_input_errors
from xitek.extraction.rule_policy import RulePolicy
from xitek.language import LANGUAGES, Language, translated
from xitek.language.labels import label
from xitek.process import BATCH, Episodes, Floats, Position, Stream, begin, play_stages
from xitek.report.score_lines import suspect_lines
from xitek.results.opening import Results, open_results
from xitek.runtime.parallel import Workers
from xitek.runtime.progress import Silent
from xitek.scoring.cells import cells_of
from xitek.scoring.futures import Future, futures_in
from xitek.scoring.grid import score_cells
from xitek.scoring.playing import Played, goal_gain, play_one
from xitek.sheets.carried import carried_lines
from xitek.sheets.reading import read_rules, split_rule_text
from xitek.sheets.writing import Export
from xitek.study import revise
from xitek.wheat import Season, WheatProcess
from xitek.wheat.outcomes import MARGIN
from xitek.wheat.sources import by_ensemble

SEASONS = 2000
# Far past the validation seasons on which the search chose its rules, which would flatter them.
_FIRST_SEASON = 1000 * BATCH
# What Windows takes as a file's name, and what is not hidden elsewhere.
_FILE_NAME = re.compile(r'(?![. ])[^<>:"/\\|?*]{1,60}(?<![. ])')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # of Windows


@dataclass(frozen=True)
class WhatIf:
    """Other prices, by their keys in the study, or one of the workbench's `scenarios`."""

    prices: tuple[tuple[str, float], ...] = ()
    scenario: str | None = None


AS_STUDIED = WhatIf()


class _Trial(NamedTuple):
    played: Played
    shares: list[list[float]]


class Workbench:
    """An exploration whose sheets are played on the same validation seasons, kept at hand.

    Only `test_effects` and `test_cautions` use the test seasons.
    """

    def __init__(self, results: Results, seasons: int = SEASONS) -> None:
        self.results, self.study, self.problem = results, results.study, results.setting.problem
        self.vocabulary = results.process.vocabulary
        self.seasons = Episodes(self.study.seed, Stream.VALIDATION, _FIRST_SEASON, seasons)
        own = by_ensemble(self.problem.scenarios)
        self.own_ensembles = [name for name, members in own.items() if len(members) > 1]
        self.ensembles = list(dict.fromkeys([*self.own_ensembles, *weather.BUILT_IN_ENSEMBLES]))
        self.scenarios = by_ensemble([None, *weather.BUILT_IN_SCENARIOS.values()])
        for name in weather.BUILT_IN_ENSEMBLES:
            self.scenarios[name] = weather.load_scenarios(name, self.problem.climate)
        self.scenarios |= own
        self.practice = results.sheet("practice")
        self._read = lru_cache(64)(lambda path, _: read_rules(path, self.vocabulary))
        self._opening = lru_cache(6)(self._open)
        self._trial = lru_cache(96)(self._try)
        self._tested = lru_cache(16)(self._test)

    # Its sheets

    def sheet_files(self) -> dict[str, Path]:
        """The files of the exploration's own sheets, then of those that users saved, by name."""
        return sheet_files(self.results.folder)

    @as_input_errors()
    def sheet(self, name: str) -> rules.RuleSheet:
        if (path := self.sheet_files().get(name)) is None:
            raise InputError("there is no sheet named {name}", name=name)
        return self._read(path, path.stat().st_mtime_ns).completed_by(self.practice)

    @as_input_errors()
    def review(self, text: str) -> rules.Review:
        """Every finding with its line, and the sheet if it can run."""
        found = split_rule_text(text, "").review(self.vocabulary)
        return replace(found, sheet=found.sheet and found.sheet.completed_by(self.practice))

    @as_input_errors()
    def save(self, sheet: rules.RuleSheet, name: str, lang: str = "fr") -> Path:
        """Write a sheet with its study in the folder. A name that is taken is refused."""
        if not (_FILE_NAME.fullmatch(name) and name.isprintable()) or _DEVICE.fullmatch(name):
            raise InputError(
                'A name has 1 to 60 characters, none of < > : " / \\ | ? *, and no dot at either '
                "end: choose another name."
            )
        titles = (
            translated(label("sheet", n), code) for n in self.sheet_files() for code in LANGUAGES
        )
        if fold(name) in map(fold, (*self.sheet_files(), *titles)):
            raise InputError("{name} already exists: choose another name", name=name)
        path = self.results.folder / f"{name}.txt"
        Export(sheet, carried_lines(self.results.setting), Language(lang)).write(path)
        return path

    def labels(self, lang: str = "en") -> dict[str, str]:
        """What the name of each variable means."""
        stages, say = self.results.process.declared, Language(lang)
        declared = (each for s in stages for each in (*s.observations, *s.decisions))
        return {each.variable.name: say(each.label) for each in declared}

    def openings(self, lang: str = "en") -> list[str]:
        """When each stage opens."""
        return [Language(lang)(stage.label) for stage in self.results.process.declared]

    def reading_notes(self, held: Sequence[rules.Rule], lang: str = "en") -> list[str]:
        """How the study rounds and bounds what the formulas of a stage's rules give."""
        return [*map(Language(lang), rules.Printer(self.vocabulary, lang).reading_notes(held))]

    # On validation seasons

    @as_input_errors()
    def effects(
        self,
        sheet: rules.RuleSheet,
        reference: rules.RuleSheet,
        what_if: WhatIf = AS_STUDIED,
        lang: str = "en",
    ) -> dict[str, Effect]:
        """What `sheet` changes against `reference`, by figure. The first is the study's goal."""
        own, other = (self._trial(each, what_if).played for each in (sheet, reference))
        return effects_of(own, other, self.problem, Language(lang))

    def gain(
        self, sheet: rules.RuleSheet, reference: rules.RuleSheet, what_if: WhatIf = AS_STUDIED
    ) -> Effect:
        """The effect on the study's goal."""
        return next(iter(self.effects(sheet, reference, what_if).values()))

    @as_input_errors()
    def what_if_effects(
        self, sheet: rules.RuleSheet, what_if: WhatIf, lang: str = "en"
    ) -> dict[str, Effect]:
        """What other prices or another climate change for one sheet."""
        own, other = (self._trial(sheet, each).played for each in (what_if, AS_STUDIED))
        return effects_of(own, other, self.problem, Language(lang))

    @as_input_errors()
    def cautions(
        self, sheet: rules.RuleSheet, what_if: WhatIf = AS_STUDIED, lang: str = "en"
    ) -> list[str]:
        played = self._trial(sheet, what_if).played
        return list(cautions_on(played, self.problem.goal, Language(lang)))

    @as_input_errors()
    def shares(self, sheet: rules.RuleSheet, what_if: WhatIf = AS_STUDIED) -> list[list[float]]:
        """The share of the seasons in which each rule fires, by stage and rank."""
        return self._trial(sheet, what_if).shares

    def scores_eur_ha(self, sheet: rules.RuleSheet) -> Floats:
        """The score of each season."""
        return self._trial(sheet, AS_STUDIED).played.score_eur_ha

    @as_input_errors()
    def kinds_of_year(
        self, sheet: rules.RuleSheet, reference: rules.RuleSheet, lang: str = "en"
    ) -> dict[str, list[KindOfYear]]:
        """The gain in the low, middle and high thirds of each feature of the weather."""
        problem = self.problem
        ensemble = problem.source.weather(problem.climate, problem.scenarios, self.seasons)
        gains = self.scores_eur_ha(sheet) - self.scores_eur_ha(reference)
        return kinds_of_year(
            weather_figures(ensemble), gains, problem.variants(self.seasons), Language(lang)
        )

    @as_input_errors()
    def story(self, sheet: rules.RuleSheet, season: int, lang: str = "en") -> SeasonStory:
        """One season, numbered from 0, day by day with its decisions."""
        if not 0 <= season < self.seasons.count:
            raise InputError(
                "season is {season}: give 0 to {last}", season=season, last=self.seasons.count - 1
            )
        one = replace(self.seasons, first=self.seasons.first + season, count=1)
        return season_story(WheatProcess(self.problem), sheet, one, lang)

    def future(self, sheets: Mapping[str, rules.RuleSheet], ensemble: str) -> Future:
        """The sheets and both baselines under each member of one of the `ensembles`."""
        whole = {**sheets, **{name: self.sheet(name) for name in ("practice", "fixed")}}
        distinct = {sheet: RulePolicy(sheet) for sheet in whole.values()}
        policies = {name: distinct[sheet] for name, sheet in whole.items()}
        bare = cells_of(replace(self.results.setting, record=None), self.scenarios[ensemble])
        cells = [replace(cell, strategies=policies) for cell in bare]
        return futures_in(score_cells(cells, self.seasons, Workers(), Silent()).summary)[0][0]

    # On test seasons

    @as_input_errors()
    def test_effects(
        self,
        sheet: rules.RuleSheet,
        reference: rules.RuleSheet,
        lang: str = "en",
        what_if: WhatIf = AS_STUDIED,
    ) -> dict[str, Effect]:
        own, other = self._tested(sheet, what_if), self._tested(reference, what_if)
        return effects_of(own, other, self.problem, Language(lang))

    @as_input_errors()
    def test_cautions(
        self, sheet: rules.RuleSheet, lang: str = "en", what_if: WhatIf = AS_STUDIED
    ) -> list[str]:
        own, goal, say = self._tested(sheet, what_if), self.problem.goal, Language(lang)
        baselines = {n: self._tested(self.sheet(n), what_if) for n in ("practice", "fixed")}
        gains = {name: goal_gain(own, other, goal) for name, other in baselines.items()}
        margins = {name: other.outcomes[MARGIN].mean() for name, other in baselines.items()}
        return [*suspect_lines(gains, margins, say), *cautions_on(own, goal, say)]

    def _process(self, what_if: WhatIf) -> WheatProcess:
        problem, scenario = self.problem, what_if.scenario
        if scenario is not None:
            if scenario not in self.scenarios:
                raise InputError("{scenario} is unknown{remedy}").format(
                    scenario=scenario, remedy=rules.did_you_mean(scenario, self.scenarios)
                )
            problem = replace(problem, scenarios=self.scenarios[scenario])
        if what_if.prices:
            problem = replace(
                problem, levers=revise(self.study, prices=dict(what_if.prices)).levers
            )
        return WheatProcess(problem)

    def _test(self, sheet: rules.RuleSheet, what_if: WhatIf) -> Played:
        seasons = Episodes(self.study.seed, Stream.TEST, 0, self.study.search.test_seasons)
        return play_one(self._process(what_if), RulePolicy(sheet), seasons)

    def _open(self, scenario: str | None) -> tuple[WheatProcess, Position[Season]]:
        process = self._process(WhatIf(scenario=scenario))
        return process, begin(process, self.seasons)

    def _try(self, sheet: rules.RuleSheet, what_if: WhatIf) -> _Trial:
        process, position = self._opening(what_if.scenario)
        if what_if.prices:  # which change nothing in the fields before the first decision
            process = self._process(what_if)
        count = position.count
        fired = [np.zeros((len(held), count), dtype=np.bool_) for held in sheet.stages]
        for played in play_stages(process, RulePolicy(sheet), position):
            stage = self.vocabulary.order[played.opening.stage]
            if held := sheet.stages[stage]:
                ranks = rules.first_match(held, self.vocabulary, played.opening.known, count)
                fired[stage][ranks, np.arange(count)] |= played.opening.due
        return _Trial(Played.at(played.end), [each.mean(axis=1).tolist() for each in fired])


def open_workbench(folder: str | Path, seasons: int = SEASONS) -> Workbench:
    """Open a folder that `explore` wrote, to edit and compare its sheets."""
    return Workbench(open_results(folder, Silent()), seasons)
