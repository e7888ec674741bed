"""The meaning of what stands on either side of a comparison: a linear sum, or one value."""

from dataclasses import dataclass, replace

from lark import Token, Tree

from rules.dates import nearest_year, read_date
from rules.errors import RuleError
from rules.names import index_of
from rules.notes import Note, joined
from rules.sheet import Term, tidy
from rules.syntax import parse_syntax
from rules.vocabulary import NOT_YET, Kind, Variable, Vocabulary

Node = Tree[Token] | Token
LARGEST_NUMBER = 1e6


def read_number(text: str) -> float:
    return _checked(float(text.replace(",", ".")))


def sign_of(token: Node) -> float:
    return 1.0 if token == "+" else -1.0


def _checked(number: float) -> float:
    if abs(number) > LARGEST_NUMBER:
        raise RuleError("numbers are limited to {most:,.0f}: check the figures").format(
            most=LARGEST_NUMBER
        )
    return number


@dataclass(frozen=True)
class _Sum:
    """A sum being read. Dates stay as text until their variable is known."""

    number: float = 0.0
    terms: tuple[Term, ...] = ()
    dates: tuple[tuple[str, float], ...] = ()

    @property
    def is_number(self) -> bool:
        return not self.terms and not self.dates

    def plus(self, other: "_Sum") -> "_Sum":
        number = _checked(self.number + other.number)
        return _Sum(number, self.terms + other.terms, self.dates + other.dates)

    def times(self, factor: float) -> "_Sum":
        return _Sum(
            _checked(self.number * factor),
            tuple(replace(t, coefficient=_checked(t.coefficient * factor)) for t in self.terms),
            tuple((date, _checked(weight * factor)) for date, weight in self.dates),
        )


@dataclass(frozen=True)
class Expressions:
    """Reads the nodes of `text`, which belongs to a rule of `stage`."""

    text: str
    vocabulary: Vocabulary
    stage: int

    def source(self, node: Node) -> str:
        if isinstance(node, Token):
            return str(node)
        return " ".join(self.text[node.meta.start_pos : node.meta.end_pos].split())

    def known_variable(self, node: Node) -> Variable:
        variable = self.vocabulary.find_variable(self.source(node))
        known = self.vocabulary.known_at(self.stage)
        if variable not in known and variable.name in self.vocabulary.changing:
            stages = self.vocabulary.stages
            owners = (s.name for s in stages if variable in (*s.observations, *s.decisions))
            raise RuleError(
                "{variable} changes during the season, and belongs to stage {owners}. Here, use "
                "one of: {known}",
                variable=variable.name,
                owners=joined(Note(" or "), owners),
                known=", ".join(v.name for v in known),
            )
        if variable not in known:
            verb = Note("decided" if self.vocabulary.is_decision(variable) else "observed")
            raise RuleError(
                "{variable} is not yet known at stage {stage}: it is {verb} at stage {later}. Use "
                "one of: {known}",
                variable=variable.name,
                stage=self.vocabulary.stages[self.stage].name,
                verb=verb,
                later=self.vocabulary.stage_of(variable).name,
                known=", ".join(v.name for v in known),
            )
        return variable

    def value(self, node: Tree[Token], variable: Variable) -> float:
        """One number, date or label, to compare `variable` with."""
        tokens = list(node.scan_values(lambda _: True))
        if variable.kind is Kind.DATE and [token.type for token in tokens] == ["NOT_YET"]:
            return NOT_YET
        constant, terms = self.formula(node, variable)
        if terms:
            raise RuleError('{variable} is compared with "{text}": give one fixed value').format(
                variable=variable.name, text=self.source(node)
            )
        return constant

    def formula(self, node: Tree[Token], variable: Variable) -> tuple[float, tuple[Term, ...]]:
        """The constant and the terms of an expression that has the kind of `variable`."""
        if variable.kind is Kind.CHOICE:
            return float(index_of(self._label(node), variable.labels, variable.name)), ()
        total = self._sum(node)
        terms = [replace(term, coefficient=tidy(term.coefficient)) for term in total.terms]
        date_weight = sum(
            term.coefficient
            for term in terms
            if self.vocabulary[term.variable].kind is Kind.DATE and term.origin is None
        )
        is_date = variable.kind is Kind.DATE
        if is_date and [weight for _, weight in total.dates] == [1] and tidy(date_weight) == 0:
            span = self.vocabulary.span(variable)
            day = float(read_date(total.dates[0][0], span) + round(total.number))
            if day != nearest_year(day, span):
                raise RuleError("{text} is half a year away from {name}").format(
                    text=self.source(node), name=variable.name
                )
            return day, tuple(terms)
        if total.dates or tidy(date_weight) != is_date:
            raise RuleError(
                '{name} takes a date, such as 20/10 or another date + 5, not "{text}"'
                if is_date
                else '{name} takes a number, not "{text}". A date enters a formula as in '
                "2 * (date - 20/10)"
            ).format(name=variable.name, text=self.source(node))
        return tidy(total.number), tuple(terms)

    def _label(self, node: Tree[Token]) -> str:
        first, *others = node.scan_values(lambda _: True)
        if first.type == "QUOTED" and not others:
            return str(first)[1:-1].replace('""', '"')
        return self.source(node)

    def _sum(self, node: Tree[Token]) -> _Sum:
        total, sign = _Sum(), 1.0
        for child in node.children:
            if isinstance(child, Token):
                sign = sign_of(child)
            else:
                total = total.plus(self._product(child).times(sign))
        return total

    def _product(self, node: Tree[Token]) -> _Sum:
        product = self._atom(node.children[0])
        for operator, child in zip(node.children[1::2], node.children[2::2], strict=True):
            factor = self._atom(child)
            if operator != "/" and product.is_number:
                product = factor.times(product.number)
            elif operator != "/" and factor.is_number:
                product = product.times(factor.number)
            elif factor.is_number and factor.number != 0:
                product = product.times(1 / factor.number)
            else:
                raise RuleError(
                    '"{text}" is not linear: multiply or divide only by a number other than 0, '
                    "and write 1/2 as 0,5"
                ).format(text=self.source(node))
        return product

    def _atom(self, node: Node) -> _Sum:
        if isinstance(node, Token):
            if node.type == "NUMBER":
                return _Sum(read_number(node))
            if node.type == "DATE":
                return _Sum(dates=((str(node), 1.0),))
            raise RuleError(
                "{text} cannot be used here: give a number, a date or a variable", text=node
            )
        if node.data == "sum":
            return self._around_origin(self._sum(node))
        variable = self.known_variable(node)
        if variable.kind is Kind.CHOICE:
            raise RuleError(
                "{variable} is a choice: test it after SI, not in a formula", variable=variable.name
            )
        return _Sum(terms=(Term(variable.name),))

    def _around_origin(self, inner: _Sum) -> _Sum:
        """Keep "(stock - 50)" and "(date - 01/10)" as their writer meant them."""
        if len(inner.terms) != 1:
            return inner
        (term,) = inner.terms
        variable = self.vocabulary[term.variable]
        if abs(term.coefficient) != 1 or term.origin is not None:
            return inner
        if variable.kind is Kind.NUMBER and not inner.dates:
            return _Sum(terms=(replace(term, origin=tidy(-inner.number / term.coefficient)),))
        if variable.kind is Kind.DATE and [w for _, w in inner.dates] == [-term.coefficient]:
            origin = read_date(inner.dates[0][0], self.vocabulary.span(variable))
            return _Sum(inner.number, (replace(term, origin=origin),))
        return inner


def parse_value(text: str, variable: Variable, vocabulary: Vocabulary) -> float:
    """A value typed on its own: a number, a date, "pas encore" or a label."""
    if variable.kind is Kind.CHOICE:
        return float(index_of(text, variable.labels, variable.name))
    expressions = Expressions(text, vocabulary, len(vocabulary.stages) - 1)
    wanted = Note("a date such as 28/03, or not_yet" if variable.kind is Kind.DATE else "a number")
    try:
        return expressions.value(parse_syntax(text, "sum"), variable)
    except RuleError:
        raise RuleError('{variable} takes {wanted}, not "{text}"').format(
            variable=variable.name, wanted=wanted, text=text[:40]
        ) from None
