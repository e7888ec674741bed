"""Faults of rules that parse: cases left out, rules that never fire, values out of range."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rules.coverage import find_coverage
from rules.editing import idle_actions
from rules.errors import Finding, Severity
from rules.execution import action_values, carried_form, holds
from rules.notes import Note, joined
from rules.printer import Printer
from rules.sheet import Action, Condition, Operator, Rule, tidy
from rules.vocabulary import NOT_YET, Kind, Variable, Vocabulary
from rules.wording import as_it_runs

_Remark = tuple[Severity, str]
_NUMBER = r"[0-9]+(?:[.,][0-9]+)?"
_LIKE_A_RANGE = re.compile(rf"[=<>≤≥+]\s*(({_NUMBER})(\s*)[-−–]\s*({_NUMBER}))\s*(?=$|[(\[])")


def check_clause(text: str) -> Iterator[str]:
    """Warn of "40-60", which is meant as a range and runs as a subtraction."""
    for written, first, space, second in _LIKE_A_RANGE.findall(text):
        low, high = (float(number.replace(",", ".")) for number in (first, second))
        if low < high or not space:
            ends = " ; ".join((first, second) if low < high else (second, first))
            yield Note(
                "{written} is a subtraction, and gives {value:g}. For a range, write dans [{ends}]"
            ).format(written=written, value=low - high, ends=ends)


def check_stage(vocabulary: Vocabulary, rules: Sequence[Rule], is_whole: bool) -> list[Finding]:
    """A stage's findings. Coverage is judged only if it `is_whole`: every rule was parsed."""
    printer = Printer(vocabulary, "en")
    findings = list(_check_coverage(printer, rules, is_whole))
    for rule in rules:
        remarks = [r for condition in rule.conditions for r in _check_condition(printer, condition)]
        remarks += [r for action in rule.actions for r in _check_action(printer, action)]
        findings += [Finding(rule.line, severity, message) for severity, message in remarks]
    return findings


def check_idle_dates(vocabulary: Vocabulary, rules: Sequence[Rule]) -> Iterator[Finding]:
    """Findings on the rules that read the date of a pass which may not be made."""
    idle = {
        action.decision: action
        for rule in rules
        for action in idle_actions(rule.actions, vocabulary)
        if action in rule.actions
    }
    for rule in rules:
        for name in (name for name in rule.variables if name in idle):
            message = Note("where {name} = 0, this rule finds {action}").format(
                name=vocabulary[name].dates, action=Printer(vocabulary, "en").action(idle[name])
            )
            yield Finding(rule.line, Severity.NOTE, message)


def _check_coverage(printer: Printer, rules: Sequence[Rule], is_whole: bool) -> Iterator[Finding]:
    default = next((rank for rank, rule in enumerate(rules) if not rule.conditions), len(rules))
    for rule in rules[default + 1 :]:
        message = Note(
            "unreachable rule: a SINON or TOUJOURS above takes every case. Put that one last"
        )
        yield Finding(rule.line, Severity.ERROR, message)
    coverage = find_coverage(printer.vocabulary, rules[: default + 1])
    for rank in coverage.contradictory:
        message = Note("unreachable rule: its conditions can never all hold. Mend or remove it")
        yield Finding(rules[rank].line, Severity.WARNING, message)
    for rank in coverage.shadowed:
        if rank == default:
            message = Note("unreachable rule: those above cover every case, so SINON is not needed")
        else:
            message = Note(
                "unreachable rule: those above take all its cases. Move it up or remove it"
            )
        yield Finding(rules[rank].line, Severity.WARNING, message)
    if not coverage.is_complete:
        message = Note("these rules overlap in too many ways for all unreachable ones to be found")
        yield Finding(rules[0].line, Severity.NOTE, message)
    if is_whole and default == len(rules) and (coverage.uncovered or not coverage.is_complete):
        tests = [
            printer.condition(Condition(name, Operator.EQUAL, (value,)))
            for name, value in (coverage.uncovered or {}).items()
        ]
        message = Note(
            "uncovered case: no rule applies when {case}. End the stage with a SINON rule"
            if tests
            else "cases may be uncovered. End the stage with a SINON rule"
        ).format(case=joined(Note(" and "), tests))
        yield Finding(rules[-1].line, Severity.ERROR, message)


def _check_condition(printer: Printer, condition: Condition) -> Iterator[_Remark]:
    """Warn of a test far outside the usual range: another unit, or day and month swapped."""
    variable = printer.vocabulary[condition.variable]
    if variable.kind is Kind.CHOICE or NOT_YET in condition.values:
        return
    low, high = printer.vocabulary.span(variable)
    text, usual = printer.condition(condition), _usual_range(printer, variable)
    for severity, margin in (Severity.WARNING, (high - low) / 2), (Severity.NOTE, 0.0):
        cases = np.clip(
            [low - margin, *condition.values, high + margin], low - margin, high + margin
        )
        met = holds(condition, variable, cases)
        if (met.all() or not met.any()) and not low <= condition.values[0] <= high:
            yield (
                severity,
                Note(
                    "{text} always holds in {usual}"
                    if met.any()
                    else "{text} never holds in {usual}",
                    text=text,
                    usual=usual,
                ),
            )
            return
    if variable.unit == "%" and high >= 10 and any(0 < value < 1 for value in condition.values):
        yield (
            Severity.WARNING,
            Note("{text} reads as a share, but is a percentage in {usual}", text=text, usual=usual),
        )


def _usual_range(printer: Printer, variable: Variable) -> str:
    low, high = (printer.value(variable, end) for end in printer.vocabulary.span(variable))
    usual = Note("the usual range of {name}, {low} to {high}{unit}. Check the value")
    return usual.format(name=variable.name, low=low, high=high, unit=_unit(variable))


def _unit(variable: Variable) -> str:
    return f" {variable.unit}" if variable.unit and variable.kind is Kind.NUMBER else ""


def _check_action(printer: Printer, action: Action) -> Iterator[_Remark]:
    decision = printer.vocabulary[action.decision]
    text = printer.action_as_given(action)
    ends = action.nearly_as_good
    if decision.kind is Kind.CHOICE:
        return
    if ends and not ends[0] <= action.constant <= ends[1]:
        yield (
            Severity.WARNING,
            Note("{text}: the value is outside its brackets. Mend or remove them", text=text),
        )
    for term in action.terms:
        variable = printer.vocabulary[term.variable]
        low, high = printer.vocabulary.span(variable)
        if term.origin and not low - (high - low) <= term.origin <= high + (high - low):
            origin, usual = printer.value(variable, term.origin), _usual_range(printer, variable)
            yield (
                Severity.WARNING,
                Note("{text} counts from {origin}, far outside {usual}").format(
                    text=text, origin=origin, usual=usual
                ),
            )
    if as_it_runs(action, decision) != action:
        yield (
            Severity.NOTE,
            Note("in the study's steps, {text} runs as {action}").format(
                text=text, action=printer.action(action)
            ),
        )
    lowest, highest = _reach(printer.vocabulary, action)
    first, last = printer.ends(decision)
    allowed = Note(
        "the study's range, {low} to {high}{unit}", low=first, high=last, unit=_unit(decision)
    )
    shifts = [end - action.constant for end in ends] or [0.0]
    if lowest + min(shifts) > decision.high or highest + max(shifts) < decision.low:
        yield (
            Severity.WARNING,
            Note("{text} is out of {allowed}: the nearest end would be applied").format(
                text=text, allowed=allowed
            ),
        )
    elif lowest < decision.low or highest > decision.high:
        yield (
            Severity.NOTE,
            Note("{text} can leave {allowed}: the nearest end is then applied").format(
                text=text, allowed=allowed
            ),
        )
    elif decision.resource and not action.terms and tidy(lowest) != action.constant:
        severity = Severity.NOTE if lowest else Severity.WARNING
        yield (
            severity,
            Note("{text} is rounded to {lowest:g}, in the study's steps", text=text, lowest=lowest),
        )


def _reach(vocabulary: Vocabulary, action: Action) -> tuple[float, float]:
    """The least and the most that an action decides while its variables keep to their ranges."""
    _, coefficients = carried_form(action, vocabulary)
    corners = {}
    for name, coefficient in coefficients.items():
        ends = np.array([vocabulary[name].low, vocabulary[name].high], dtype=np.float64)
        corners[name] = ends if coefficient > 0 else ends[::-1]
    lowest, highest = action_values(action, vocabulary, corners, 2)
    return lowest, highest
