"""A sheet as sentences in which each threshold and each decision is a control."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

import rules
from rules import Action, Condition, Kind, Operator, Printer, Rule, RuleSheet, Variable
from rules.editing import idle_actions, with_usual_dates
from rules.wording import as_it_runs
from xitek.errors import InputError
from xitek.language import Language

_SIGNS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "=": "=", "!=": "≠"}
_BOUNDS = ("skip_below", "floor", "ceiling")


@dataclass(frozen=True)
class Control:
    """A figure, a sign or a label of a rule. `place` finds it again, for `set_control`.

    One without `choices` moves by steps. It is `about` the variable of that name.
    """

    place: str
    about: str
    shown: str
    choices: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Clause:
    """Words, variables and controls in reading order, then each bound of a formula by its word."""

    parts: tuple[str | Variable | Control, ...]
    bounds: Mapping[str, Control] = field(default_factory=dict)


@dataclass(frozen=True)
class Sentence:
    """One rule. `place` is its stage's index and its rank, as in "2.0"."""

    place: str
    keyword: str
    conditions: tuple[Clause, ...]
    actions: tuple[Clause, ...]
    comment: str
    text: str

    @property
    def controls(self) -> dict[str, Control]:
        """Its controls, by place."""
        clauses = (*self.conditions, *self.actions)
        parts = (part for clause in clauses for part in (*clause.parts, *clause.bounds.values()))
        return {part.place: part for part in parts if isinstance(part, Control)}


def sheet_sentences(sheet: RuleSheet, lang: str = "fr") -> list[list[Sentence]]:
    """The rules of each stage as sentences."""
    printer = Printer(sheet.vocabulary, lang)

    def accompanies(ranked: tuple[int, Action]) -> bool:
        """Whether it dates a dose, which goes first to stay put as the date comes and goes."""
        return bool(sheet.vocabulary[ranked[1].decision].dates)

    def sentence(stage: int, rank: int, rule: Rule) -> Sentence:
        place, printed = f"{stage}.{rank}", rules.telling_actions(rule, sheet.vocabulary)
        return Sentence(
            place,
            printer.words.if_ if rule.conditions else printer.default_keyword(rank),
            tuple(
                Clause(tuple(_condition(printer, condition, f"{place}.if.{index}")))
                for index, condition in enumerate(rule.conditions)
            ),
            tuple(
                Clause(
                    tuple(_action(printer, action, f"{place}.then.{index}", Language(lang))),
                    dict(_bounds(printer, action, f"{place}.then.{index}")),
                )
                for index, action in sorted(enumerate(rule.actions), key=accompanies)
                if action in printed
            ),
            rule.comment,
            printer.rule(rule, rank),
        )

    stages = enumerate(rules.without_ranges(sheet).stages)
    return [[sentence(stage, *ranked) for ranked in enumerate(held)] for stage, held in stages]


def _value(printer: Printer, variable: Variable, value: float, place: str) -> Control:
    if variable.kind is Kind.CHOICE:
        labels = variable.labels
        return Control(place, variable.name, labels[round(value)], {each: each for each in labels})
    return Control(place, variable.name, printer.value(variable, value))


def _unit(variable: Variable) -> list[str]:
    return [variable.unit] if variable.unit and variable.kind is Kind.NUMBER else []


def _condition(printer: Printer, own: Condition, place: str) -> Iterator[str | Variable | Control]:
    variable = printer.vocabulary[own.variable]
    yield variable
    if own.operator is Operator.WITHIN:
        yield printer.words.in_
    else:
        signs = ("=", "!=") if variable.kind is Kind.CHOICE else _SIGNS
        choices = {sign: _SIGNS[sign] for sign in signs}
        yield Control(f"{place}.operator", variable.name, own.operator.value, choices)
    for index, value in enumerate(own.values):
        yield from ";" * bool(index)
        yield _value(printer, variable, value, f"{place}.{index}")
    yield from _unit(variable)


def _is_shift(action: Action, vocabulary: rules.Vocabulary) -> bool:
    """Whether the constant is added to a formula, or else is a value of the decision."""
    if vocabulary[action.decision].kind is not Kind.DATE:
        return bool(action.terms)
    return any(t.origin is None and vocabulary[t.variable].kind is Kind.DATE for t in action.terms)


def _action(
    printer: Printer, action: Action, place: str, say: Language
) -> Iterator[str | Variable | Control]:
    decision, vocabulary = printer.vocabulary[action.decision], printer.vocabulary
    is_shift = _is_shift(action, vocabulary)
    yield from (decision, "=")
    if not is_shift:
        yield _value(printer, decision, action.constant, f"{place}.constant")
    for rank, term in enumerate(action.terms):
        variable = vocabulary[term.variable]
        if term.coefficient < 0 or rank or not is_shift:
            yield "−" if term.coefficient < 0 else "+"
        if abs(term.coefficient) != 1:
            yield f"{printer.number(abs(term.coefficient))} ×"
        if term.origin is None:
            yield variable
        else:
            yield from ("(", variable, f"− {printer.value(variable, term.origin)} )")
    if is_shift:
        signed = "+" * (action.constant >= 0) + printer.number(action.constant)
        yield Control(f"{place}.constant", decision.name, signed.replace("-", "−"))
    is_delay = is_shift and decision.kind is Kind.DATE
    yield from [say("days")] if is_delay else _unit(decision)


def _bounds(printer: Printer, action: Action, place: str) -> Iterator[tuple[str, Control]]:
    for name, word in zip(_BOUNDS, (printer.words.skip, "min", "max"), strict=True):
        if (bound := getattr(action, name)) is not None:
            yield word, Control(f"{place}.{name}", action.decision, printer.number(bound))


def _rule_at(sheet: RuleSheet, place: str) -> tuple[int, int, list[str]]:
    stage, _, rest = place.partition(".")
    rank, *within = rest.split(".")
    if not (stage + rank).isdecimal() or f"{stage}.{rank}" not in {
        f"{index}.{each}" for index, held in enumerate(sheet.stages) for each in range(len(held))
    }:
        raise InputError("the sheet has no rule at {place}", place=place)
    return int(stage), int(rank), within


def set_control(
    sheet: RuleSheet, place: str, typed: str | None = None, *, steps: int = 0
) -> RuleSheet:
    """The sheet with a control at the value `typed`, or moved by so many of its `steps`.

    Like every change here, it drops the ranges that were nearly as good, as they no longer hold.
    """
    stage, rank, within = _rule_at(sheet, place)
    control = sheet_sentences(sheet)[stage][rank].controls.get(place)
    if control is None or (control.choices is not None and typed not in control.choices):
        raise InputError("the sheet has no such control at {place}", place=place)
    sheet, vocabulary = rules.without_ranges(sheet), sheet.vocabulary
    side, index, slot = within
    rule, variable = sheet.stages[stage][rank], vocabulary[control.about]

    def moved(value: float, variable: Variable) -> float:
        if typed is not None:
            return rules.parse_value(typed.strip(), variable, vocabulary)
        step = 1 if variable.kind is Kind.DATE else variable.step
        return rules.tidy(value + steps * step) if value != rules.NOT_YET else value

    if side == "then":
        action, decision = rule.actions[int(index)], variable
        is_shift = slot == "constant" and _is_shift(action, vocabulary)
        if is_shift and variable.kind is Kind.DATE:
            variable = Variable(variable.name, Kind.NUMBER)
        value = moved(getattr(action, slot), variable)
        if steps and slot == "constant" and not rules.adapts(action, vocabulary):
            value = min(max(value, decision.low), decision.high)
            if value == action.constant:
                low, high = Printer(vocabulary).ends(decision)
                raise InputError("the study allows {decision} from {low} to {high}").format(
                    decision=decision.name, low=low, high=high
                )
        if value and any(idle in rule.actions for idle in idle_actions([action], vocabulary)):
            rule = with_usual_dates(sheet.stages[stage], vocabulary)[rank]  # it had none
        new = replace(action, **{slot: value})  # type: ignore[arg-type]
        if action.terms and not as_it_runs(new, decision).terms:
            raise InputError(
                "With a max under the smallest dose, the formula would always give 0. To drop "
                "this pass, write 0 in the Text view."
            )
        changed = rule.with_action(new)
    else:
        conditions = list(rule.conditions)
        own = conditions[int(index)]
        if slot == "operator":
            own = replace(own, operator=Operator(typed))
        else:
            values = list(own.values)
            values[int(slot)] = moved(values[int(slot)], variable)
            own = replace(own, values=tuple(values))
        conditions[int(index)] = own
        changed = replace(rule, conditions=tuple(conditions))
    return sheet.with_rule(stage, rank, changed)


def add_condition(sheet: RuleSheet, place: str, name: str) -> RuleSheet:
    """The sheet with a test of the variable `name`, at the middle of its range, in that rule.

    A stage's last rule must cover all other cases: its copy above it takes the test.
    """
    sheet = rules.without_ranges(sheet)
    stage, rank, _ = _rule_at(sheet, place)
    variable, held = sheet.vocabulary.find_variable(name), sheet.stages[stage]
    if variable.kind is Kind.CHOICE:
        test = Condition(variable.name, Operator.EQUAL, (0.0,))
    else:
        steps = round(sum(sheet.vocabulary.span(variable)) / 2 / variable.step)
        test = Condition(variable.name, Operator.BELOW, (rules.tidy(steps * variable.step),))
    rule, is_last = held[rank], rank == len(held) - 1
    tested = replace(
        rule, conditions=(*rule.conditions, test), comment=rule.comment * (not is_last)
    )
    return sheet.with_stage(stage, (*held[:rank], tested, *held[rank + (not is_last) :]))


def remove_part(sheet: RuleSheet, place: str) -> RuleSheet:
    """The sheet without a rule, as "2.0", or without one of its conditions, as "2.0.if.1"."""
    sheet = rules.without_ranges(sheet)
    stage, rank, within = _rule_at(sheet, place)
    held = sheet.stages[stage]
    tests = enumerate(held[rank].conditions)
    kept = tuple(test for index, test in tests if within and within != ["if", str(index)])
    if kept:
        return sheet.with_rule(stage, rank, replace(held[rank], conditions=kept))
    if rank == len(held) - 1:
        raise InputError("the last rule of a stage covers all other cases: change it instead")
    return sheet.with_stage(stage, held[:rank] + held[rank + 1 :])


def differing_rules(one: RuleSheet, other: RuleSheet) -> tuple[set[str], set[str]]:
    """The places of the rules of each sheet that the other lacks, or has in another order."""

    def lacking(own: list[Sentence], theirs: list[Sentence]) -> set[str]:
        ours, others = ([sentence.text for sentence in side] for side in (own, theirs))
        blocks = SequenceMatcher(None, ours, others, autojunk=False).get_matching_blocks()
        shared = {rank for block in blocks for rank in range(block.a, block.a + block.size)}
        return {sentence.place for rank, sentence in enumerate(own) if rank not in shared}

    pairs = list(zip(sheet_sentences(one), sheet_sentences(other), strict=True))
    return (
        {place for own, theirs in pairs for place in lacking(own, theirs)},
        {place for own, theirs in pairs for place in lacking(theirs, own)},
    )
