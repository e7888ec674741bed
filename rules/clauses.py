"""The meaning of a rule's conditions and actions."""

from dataclasses import replace
from itertools import pairwise

from lark import Token, Tree

from rules.editing import idle_actions
from rules.errors import RuleError
from rules.expressions import Expressions, read_number, sign_of
from rules.notes import Note, joined
from rules.sheet import Action, Condition, Operator, Rule, tidy
from rules.vocabulary import Kind, Variable

_SPELLINGS = {
    Operator.BELOW: ("<",),
    Operator.AT_MOST: ("<=", "=<", "≤", "⩽"),
    Operator.ABOVE: (">",),
    Operator.AT_LEAST: (">=", "=>", "≥", "⩾"),
    Operator.EQUAL: ("=", "=="),
    Operator.DIFFERENT: ("!=", "<>", "≠"),
}
_OPERATORS = {text: operator for operator, texts in _SPELLINGS.items() for text in texts}
_MIRRORED = {
    Operator.BELOW: Operator.ABOVE,
    Operator.AT_MOST: Operator.AT_LEAST,
    Operator.ABOVE: Operator.BELOW,
    Operator.AT_LEAST: Operator.AT_MOST,
}


def subtrees(node: Tree[Token]) -> list[Tree[Token]]:
    return [child for child in node.children if isinstance(child, Tree)]


def read_rule(node: Tree[Token], expressions: Expressions) -> tuple[Rule | None, list[str]]:
    """A rule, or every fault of its clauses."""
    conditions: list[Condition] = []
    actions: list[Action] = []
    faults: list[str] = []
    for part in subtrees(node):
        for clause in subtrees(part):
            try:
                if part.data == "conditions":
                    conditions += _read_conditions(clause, expressions)
                else:
                    actions.append(_read_action(clause, expressions))
            except RuleError as error:
                faults.append(str(error))
    stage = expressions.vocabulary.stages[expressions.stage]
    names = [decision.name for decision in stage.decisions]
    given = [action.decision for action in actions]
    actions += [a for a in idle_actions(actions, expressions.vocabulary) if a.decision not in given]
    given = [action.decision for action in actions]
    missing = [name for name in names if name not in given]
    if missing and not faults:
        faults.append(
            Note(
                "this rule does not decide {missing}: every rule of stage {stage} gives {names}"
            ).format(
                missing=joined(Note(" or "), missing), stage=stage.name, names=", ".join(names)
            )
        )
    faults += [
        Note("{name} is decided twice: keep one", name=name)
        for name in names
        if given.count(name) > 1
    ]
    if faults:
        return None, faults
    return Rule(tuple(conditions), tuple(actions[given.index(name)] for name in names)), []


def _operators(node: Tree[Token]) -> list[Operator]:
    tokens = (child for child in node.children if isinstance(child, Token))
    return [_OPERATORS["".join(token.split())] for token in tokens]


def _has_name(node: Tree[Token]) -> bool:
    return any(node.find_data("words"))


def _tested(node: Tree[Token], expressions: Expressions) -> Variable:
    if any(token.type not in ("WORD", "NUMBER") for token in node.scan_values(lambda _: True)):
        raise RuleError(
            'a condition tests one variable, not "{text}": write name < value, and join '
            "conditions with ET"
        ).format(text=expressions.source(node))
    return expressions.known_variable(node)


def _read_conditions(node: Tree[Token], expressions: Expressions) -> list[Condition]:
    """One condition, or two from "20 < x <= 40"."""
    if node.data == "membership":
        name, brackets = subtrees(node)
        variable = _tested(name, expressions)
        values = tuple(expressions.value(end, variable) for end in subtrees(brackets))
        return [Condition(variable.name, Operator.WITHIN, _ends(values, variable))]
    conditions = []
    for (left, right), operator in zip(pairwise(subtrees(node)), _operators(node), strict=True):
        if _has_name(right) and not _has_name(left):
            left, right, operator = right, left, _MIRRORED.get(operator, operator)
        variable = _tested(left, expressions)
        if variable.kind is Kind.CHOICE and operator in _MIRRORED:
            raise RuleError("{variable} has no order: test it with =, != or dans [A ; B]").format(
                variable=variable.name
            )
        conditions.append(Condition(variable.name, operator, (expressions.value(right, variable),)))
    return conditions


def _ends(values: tuple[float, ...], variable: Variable) -> tuple[float, ...]:
    if variable.kind is Kind.CHOICE:
        return values
    if len(values) != 2:
        raise RuleError("a range of {variable} has two ends and a semicolon: [low ; high]").format(
            variable=variable.name
        )
    if values[0] > values[1]:
        raise RuleError(
            "the range of {variable} ends before it starts: swap its ends", variable=variable.name
        )
    return values


def _decided(node: Tree[Token], expressions: Expressions) -> Variable:
    vocabulary = expressions.vocabulary
    variable = vocabulary.find_variable(expressions.source(node))
    stage = vocabulary.stages[expressions.stage]
    if variable not in stage.decisions:
        verb = Note("decided" if vocabulary.is_decision(variable) else "observed")
        raise RuleError(
            "{variable} is {verb} at stage {own} in this study. Stage {stage} decides: {decisions}",
            variable=variable.name,
            verb=verb,
            own=vocabulary.stage_of(variable).name,
            stage=stage.name,
            decisions=", ".join(d.name for d in stage.decisions),
        )
    return variable


def _read_action(node: Tree[Token], expressions: Expressions) -> Action:
    name, value, *extras = subtrees(node)
    decision = _decided(name, expressions)
    if node.data == "middle":
        return _read_middle(value, decision, expressions)
    if _operators(node) != [Operator.EQUAL]:
        raise RuleError(
            "a decision is given with =, as in {decision} = value", decision=decision.name
        )
    action = Action(decision.name, *expressions.formula(value, decision))
    action = _with_bounds(action, extras[0], decision)
    if extras[1:]:
        ends = tuple(_range_end(end, action, expressions) for end in subtrees(extras[1]))
        action = replace(action, nearly_as_good=_ends(ends, decision))
    return action


def _read_middle(brackets: Tree[Token], decision: Variable, expressions: Expressions) -> Action:
    if decision.kind is Kind.CHOICE:
        raise RuleError(
            "labels have no middle: write {decision} = A [A ; B]", decision=decision.name
        )
    action = Action(decision.name, *expressions.formula(subtrees(brackets)[0], decision))
    ends = _ends(tuple(_range_end(e, action, expressions) for e in subtrees(brackets)), decision)
    middle = sum(ends) // 2 if decision.kind is Kind.DATE else sum(ends) / 2
    return replace(action, constant=tidy(middle), nearly_as_good=ends)


def _range_end(node: Tree[Token], action: Action, expressions: Expressions) -> float:
    """An end of a range, written like the value or, beside a formula, as a signed shift."""
    tokens = list(node.scan_values(lambda _: True))
    if action.terms and tokens == ["0"]:
        return action.constant
    decision = expressions.vocabulary[action.decision]
    if action.terms and [token.type for token in tokens] == ["SIGN", "NUMBER"]:
        end = action.constant + sign_of(tokens[0]) * read_number(tokens[1])
        return tidy(round(end) if decision.kind is Kind.DATE else end)
    constant, terms = expressions.formula(node, decision)
    if terms != action.terms:
        raise RuleError(
            "the range of {decision} is not written like its value: write both ends the same way "
            "or, beside a formula, as shifts such as [-10 ; +10]"
        ).format(decision=decision.name)
    return constant


def _with_bounds(action: Action, node: Tree[Token], decision: Variable) -> Action:
    bounds = {}
    for bound in subtrees(node):
        side, *sign, number = bound.scan_values(lambda _: True)
        bounds[side.type] = tidy(read_number(number) * (sign_of(sign[0]) if sign else 1))
    if bounds and decision.kind is not Kind.NUMBER:
        raise RuleError("min and max bound numbers, which {decision} is not: remove them").format(
            decision=decision.name
        )
    if "SKIP" in bounds and not decision.resource:
        raise RuleError("only an amount can be skipped, which {decision} is not: use min").format(
            decision=decision.name
        )
    floor, ceiling = bounds.get("MIN"), bounds.get("MAX")
    is_crossed = floor is not None and ceiling is not None and floor > ceiling
    if is_crossed or len(bounds) < len(node.children):
        raise RuleError(
            "the bounds of {decision} disagree: write (min low ; max high)", decision=decision.name
        )
    return replace(action, floor=floor, ceiling=ceiling, skip_below=bounds.get("SKIP"))
