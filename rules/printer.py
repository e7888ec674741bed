"""A sheet as text, in French or English. Parsed again, that text decides exactly alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rules.dates import write_date
from rules.editing import idle_actions
from rules.errors import RuleError
from rules.execution import action_values, adapts
from rules.notes import Note, joined
from rules.sheet import (
    DECIMALS,
    Action,
    Condition,
    Operator,
    Rule,
    RuleSheet,
    Term,
    constant_action,
    tidy,
)
from rules.syntax import reads_as_words
from rules.vocabulary import NOT_YET, Kind, Variable, Vocabulary
from rules.wording import as_it_runs, caps_note, reading_note, waiting_note


@dataclass(frozen=True)
class Keywords:
    stage: str
    if_: str
    and_: str
    then: str
    else_: str
    always: str
    in_: str
    not_yet: str
    skip: str
    decimal_mark: str


LANGUAGES = {
    "fr": Keywords(
        "ÉTAPE", "SI", "ET", "ALORS", "SINON", "TOUJOURS", "dans", "pas encore", "0 sous", ","
    ),
    "en": Keywords("STAGE", "IF", "AND", "THEN", "ELSE", "ALWAYS", "in", "not yet", "0 below", "."),
}


def keywords_of(lang: str) -> Keywords:
    if lang not in LANGUAGES:
        raise RuleError('unknown language "{lang}": choose {languages}').format(
            lang=lang, languages=joined(Note(" or "), LANGUAGES)
        )
    return LANGUAGES[lang]


class Printer:
    """Writes each part of a sheet."""

    def __init__(self, vocabulary: Vocabulary, lang: str = "fr") -> None:
        self.vocabulary = vocabulary
        self.words = keywords_of(lang)

    def number(self, number: float) -> str:
        digits = f"{tidy(number):.{DECIMALS}f}".rstrip("0").rstrip(".")
        return digits.replace(".", self.words.decimal_mark)

    def value(self, variable: Variable, value: float) -> str:
        if variable.kind is Kind.CHOICE:
            label = variable.labels[round(value)]
            return label if reads_as_words(label) else '"' + label.replace('"', '""') + '"'
        if value == NOT_YET:
            return self.words.not_yet
        return write_date(value) if variable.kind is Kind.DATE else self.number(value)

    def condition(self, condition: Condition) -> str:
        variable = self.vocabulary[condition.variable]
        values = " ; ".join(self.value(variable, value) for value in condition.values)
        if condition.operator is Operator.WITHIN:
            return f"{variable.name} {self.words.in_} [{values}]"
        return f"{variable.name} {condition.operator.value} {values}"

    def action(self, action: Action) -> str:
        return self.action_as_given(as_it_runs(action, self.vocabulary[action.decision]))

    def action_as_given(self, action: Action) -> str:
        text = f"{action.decision} = {self.formula(action, action.constant)}"
        sides = {self.words.skip: action.skip_below, "min": action.floor, "max": action.ceiling}
        bounds = [f"{side} {self.number(end)}" for side, end in sides.items() if end is not None]
        if bounds:
            text += f" ({' ; '.join(bounds)})"
        if action.nearly_as_good:
            text += f" [{' ; '.join(self._end(action, end) for end in action.nearly_as_good)}]"
        return text

    def formula(self, action: Action, constant: float) -> str:
        """The right-hand side of an action, for one value of its constant."""
        terms = [self._term(term) for term in action.terms]
        from_budget = bool(terms) and self._is_budget(action.terms[0])
        if not (from_budget or self._counts_from_a_date(action)):
            return self.value(self.vocabulary[action.decision], constant) + "".join(terms)
        if constant:  # an allowance stands beside the budget, and what is held back comes last
            shift = f" {'-' if constant < 0 else '+'} {self.number(abs(constant))}"
            terms.insert(1 if from_budget and constant > 0 else len(terms), shift)
        return "".join(terms).removeprefix(" +").strip()

    def conditions(self, rule: Rule) -> str:
        return f" {self.words.and_} ".join(map(self.condition, rule.conditions))

    def actions(self, rule: Rule) -> str:
        return f" {self.words.and_} ".join(self.action_clauses(rule))

    def action_clauses(self, rule: Rule) -> list[str]:
        """Without the decisions that a reader, or the parser, need not be told."""
        idle = idle_actions(rule.actions, self.vocabulary)
        return [self.action(action) for action in rule.actions if action not in idle]

    def default_keyword(self, rank: int) -> str:
        return self.words.else_ if rank else self.words.always

    def rule(self, rule: Rule, rank: int) -> str:
        if not rule.conditions:
            return f"{self.default_keyword(rank)} {self.actions(rule)}"
        return f"{self.words.if_} {self.conditions(rule)} {self.words.then} {self.actions(rule)}"

    def ends(self, decision: Variable) -> tuple[str, str]:
        """A decision's range."""
        low, high = (constant_action(decision, end) for end in (decision.low, decision.high))
        return self.formula(low, low.constant), self.formula(high, high.constant)

    def reading_notes(self, rules: Sequence[Rule]) -> list[str]:
        """How the study rounds, bounds and caps the decisions of a stage's rules."""
        actions = [(self.vocabulary[a.decision], a) for rule in rules for a in rule.actions]
        bounded = dict.fromkeys(d for d, action in actions if not self._is_applied_as_is(action))
        return [
            *(reading_note(d, self.ends(d), self.number) for d in bounded),
            *dict.fromkeys(caps_note(d) for d, a in actions if d.caps and (a.terms or a.constant)),
            *dict.fromkeys(waiting_note(d.name, *d.follows) for d, _ in actions if d.follows),
        ]

    def _is_applied_as_is(self, action: Action) -> bool:
        decision = self.vocabulary[action.decision]
        if decision.kind is Kind.CHOICE or adapts(action, self.vocabulary):
            return decision.kind is Kind.CHOICE
        value = tidy(action_values(action, self.vocabulary, {}, 1)[0])
        return decision.low <= value <= decision.high and value == action.constant

    def _is_budget(self, term: Term) -> bool:
        return term == Term(term.variable) and self.vocabulary[term.variable].budget is not None

    def _counts_from_a_date(self, action: Action) -> bool:
        weights = (
            term.coefficient
            for term in action.terms
            if term.origin is None and self.vocabulary[term.variable].kind is Kind.DATE
        )
        return tidy(sum(weights)) == 1

    def _term(self, term: Term) -> str:
        text = term.variable
        if term.origin is not None:
            variable = self.vocabulary[term.variable]
            if variable.kind is Kind.NUMBER and term.origin < 0:
                text = f"({text} + {self.number(-term.origin)})"
            else:
                text = f"({text} - {self.value(variable, term.origin)})"
        if abs(term.coefficient) != 1:
            text = f"{self.number(abs(term.coefficient))} * {text}"
        return f" {'-' if term.coefficient < 0 else '+'} {text}"

    def _end(self, action: Action, end: float) -> str:
        if not action.terms or (len(action.terms) == 1 and self._counts_from_a_date(action)):
            return self.formula(action, end)
        shift = tidy(end - action.constant)
        return f"{'+' if shift > 0 else ''}{self.number(shift)}"


def format_rules(sheet: RuleSheet, lang: str = "fr", translate: Callable[[str], str] = str) -> str:
    """The sheet as text, with the keywords of `lang`. `translate` is given its reading notes."""
    printer = Printer(sheet.vocabulary, lang)
    blocks = [_comment_lines(sheet.heading)] if sheet.heading else []
    for stage, rules in zip(sheet.vocabulary.stages, sheet.stages, strict=True):
        if stage.optional and not rules:
            continue
        lines = [f"{printer.words.stage} {stage.name}"]
        lines += _comment_lines("\n".join(map(translate, printer.reading_notes(rules))))
        for rank, rule in enumerate(rules):
            lines += [*_comment_lines(rule.comment), printer.rule(rule, rank)]
        blocks.append(lines)
    return "\n\n".join("\n".join(lines) for lines in blocks) + "\n"


def _comment_lines(comment: str) -> list[str]:
    return [f"# {line}" for line in comment.splitlines()]
