"""The regulation's caps on each dose: worked out from a field's book, and in words for a sheet."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crop_model import Variety
from xitek.language import Note, joined
from xitek.process import Floats, Values
from xitek.wheat.levers.nitrogen.keys import STEERED, NitrogenKeys
from xitek.wheat.levers.nitrogen.law import (
    ON_TIME_DAYS,
    PROTEIN_RESERVE_KG_HA,
    RESERVE_KG_HA,
    Given,
    usual_reserve_kg_ha,
)
from xitek.wheat.season import FieldBook
from xitek.wheat.stages import Ceiling

EAR_1CM, SECOND_NODE, FLAG_LEAF = 30, 32, 37  # Zadoks
ON_TIME = "N_a_temps"

_LAST_DOSE = Note("the range of the last dose")
_TOO_SOON = Note("the wait between two doses")


@dataclass(frozen=True)
class DoseCaps:
    """The caps on the dose of one stage."""

    keys: NitrogenKeys
    stage: str
    varieties: tuple[Variety, ...]

    def ceilings(self, book: FieldBook, decided: Values) -> Iterator[Ceiling]:
        law, names = self.keys.law, self._earlier_doses
        if self.stage == STEERED:
            names = (*names, "apports_N", "stade")
            given = Given(np.fmax(book["cumul_N"], 0), book["apports_N"], names)
            yield from law.ceilings(given, self._total_kg_ha(book), book["stade"] < EAR_1CM)
            is_last = book["stade"] >= FLAG_LEAF
            yield Ceiling(np.where(is_last, self.keys.qt_N3[1], np.inf), _LAST_DOSE, ("stade",))
            is_too_soon = (book["jours_sans_N"] < law.days_between_doses) & (given.passes != 0)
            yield Ceiling(np.where(is_too_soon, 0, np.inf), _TOO_SOON, ("jours_sans_N",))
            return
        doses_kg_ha, nothing = [book[name] for name in names], np.zeros(book.count)
        known_kg_ha = sum((np.fmax(dose, 0) for dose in doses_kg_ha), nothing)
        given = Given(known_kg_ha, sum(map(np.sign, doses_kg_ha), nothing), names)
        is_early = self.stage == "N1" or decided.get("date_N2", 0) < 0
        yield from law.ceilings(given, self._total_kg_ha(book), is_early)

    def _total_kg_ha(self, book: FieldBook) -> Floats:
        """The balance, with the allowance where INN reads low in a crop that was not kept short."""
        law, balance_kg_ha = self.keys.law, book["bilan"]
        if not self._has_allowance:
            return balance_kg_ha
        # Of a variety that is not known, the smaller reserve asks the more.
        reserves_kg_ha = np.array([*map(usual_reserve_kg_ha, self.varieties), RESERVE_KG_HA])
        variety = np.fmin(book["variete"], len(self.varieties)).astype(np.intp)
        if len(self.varieties) == 1:
            variety[:] = 0
        due_kg_ha = np.minimum(balance_kg_ha - reserves_kg_ha[variety], self._most_on_time_kg_ha)
        was_fed = (self._on_time_kg_ha(book) >= due_kg_ha) | (due_kg_ha < self._least_pass_kg_ha)
        is_hungry = book["INN"] < law.low_inn
        if self.stage == STEERED:  # earlier, the main dose has had no time to show
            is_hungry &= book["stade"] >= SECOND_NODE
        return balance_kg_ha + np.where(is_hungry & was_fed, law.inn_allowance_kg_ha, 0)

    def _on_time_kg_ha(self, book: FieldBook) -> Floats:
        """What was given by ten days after épi 1 cm. A dose with no known date counts."""
        if self.stage == STEERED:
            return np.fmin(book["cumul_N"], book[ON_TIME])
        delays = {"qt_N1": book["date_N1"] - book["J_1cm"], "qt_N2": book["date_N2"]}
        given = (name for name in delays if name in self._earlier_doses)
        on_time = (np.where(delays[name] > ON_TIME_DAYS, 0, book[name]) for name in given)
        return sum(on_time, np.zeros(book.count))

    @property
    def _earlier_doses(self) -> tuple[str, ...]:
        stages = self.keys.dose_stages
        if self.stage == STEERED:
            return ("cumul_N",)
        return tuple(f"qt_{earlier}" for earlier in stages[: stages.index(self.stage)])

    @property
    def _has_allowance(self) -> bool:
        return bool(self.keys.law.inn_allowance_kg_ha) and self.stage not in ("N1", "N2")

    @property
    def _most_on_time_kg_ha(self) -> float:
        return self._whole_steps(self.keys.law.most_on_time_kg_ha)

    @property
    def _least_pass_kg_ha(self) -> float:
        return min(self.keys.smallest_dose_kg_ha, self.keys.dose_range(self.stage)[1])

    def _whole_steps(self, kg_ha: float) -> float:
        return kg_ha if math.isinf(kg_ha) else kg_ha - kg_ha % self.keys.dose_step_kg_ha

    def in_words(self) -> str:
        """The caps that may cut a dose within its range, as a reader would work them out."""
        if not (clauses := list(self._clauses())):
            return ""
        if self._least_pass_kg_ha > self.keys.dose_step_kg_ha:
            clauses.append(
                Note("nothing if that leaves under {least:g}", least=self._least_pass_kg_ha)
            )
        return joined(Note("; "), clauses)

    def _clauses(self) -> Iterator[Note]:
        keys, law, is_steered = self.keys, self.keys.law, self.stage == STEERED
        stages = keys.dose_stages[: keys.dose_stages.index(self.stage) + 1]
        *earlier_kg_ha, own_kg_ha = (keys.dose_range(stage)[1] for stage in stages)
        earlier_kg_ha = [math.inf] * 2 if is_steered else sorted(earlier_kg_ha, reverse=True)

        def left_of(total: str | float) -> str:
            shown = total if isinstance(total, str) else f"{self._whole_steps(total):g}"
            return " - ".join([shown, *self._earlier_doses])

        if law.capped_by_balance:
            cap = Note("at most {left} (the cap at the balance)", left=left_of("bilan"))
            yield joined(", ", [cap, self._allowance_in_words()]) if self._has_allowance else cap
        if own_kg_ha + sum(earlier_kg_ha) > law.max_total_kg_ha:
            yield Note("at most {left}", left=left_of(law.max_total_kg_ha))
        may_be_early = is_steered or (self.stage == "N2" and keys.date_N2[0] < 0)
        if may_be_early and math.isfinite(law.max_early_kg_ha):
            yield Note("before épi 1 cm, at most {left}", left=left_of(law.max_early_kg_ha))
        if own_kg_ha > law.most_in(1):
            yield Note("as a first pass, at most {most:g}", most=self._whole_steps(law.most_in(1)))
        if earlier_kg_ha and own_kg_ha + earlier_kg_ha[0] > law.most_in(2):
            yield Note("as a second pass, at most {left}", left=left_of(law.most_in(2)))
        if is_steered and own_kg_ha > keys.qt_N3[1]:
            yield Note("from the flag leaf on, at most {most}", most=keys.qt_N3[1])
        if is_steered and keys.nitrogen_visit_days < 2 * law.days_between_doses - 1:
            yield Note("nothing within {days} days of a dose", days=law.days_between_doses)

    def _allowance_in_words(self) -> Note:
        law = self.keys.law
        larger = [v.name for v in self.varieties if usual_reserve_kg_ha(v) > RESERVE_KG_HA]
        reserve = PROTEIN_RESERVE_KG_HA if len(larger) == len(self.varieties) else RESERVE_KG_HA
        due: str = f"bilan - {reserve}"
        if larger and reserve == RESERVE_KG_HA:
            due = Note("{due} ({reserve} for {varieties})").format(
                due=due, reserve=f"bilan - {PROTEIN_RESERVE_KG_HA}", varieties=larger
            )
        if math.isfinite(self._most_on_time_kg_ha):
            due = Note("{most:g} or else {due}", most=self._most_on_time_kg_ha, due=due)
        hungry = Note("INN < {low:g}", low=float(law.low_inn))
        if self.stage == STEERED:
            hungry = Note("{hungry} from the second node on", hungry=hungry)
        return Note(
            "plus {extra:g} if {hungry} and if, {days} days after épi 1 cm, "
            "the crop had received {due}"
        ).format(extra=law.inn_allowance_kg_ha, hungry=hungry, due=due, days=ON_TIME_DAYS)
