"""Printed rules, worked out as a reader would: in exact fractions, and without the package."""

import datetime
import itertools
import math
import operator
import random
import re
from fractions import Fraction

import numpy as np
import pytest

from rules import (
    Kind,
    Severity,
    StageVocabulary,
    Variable,
    Vocabulary,
    decide,
    format_rules,
    parse_rules,
    review_draft,
    split_text,
)

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS |= {"=": operator.eq, "!=": operator.ne}


def number(text):
    if "/" not in text:
        return Fraction(text)
    day, month = map(int, text.split("/"))
    return (datetime.date(2002, month, day) - datetime.date(2001, 9, 1)).days


def worked_out(formula, seen):
    python = re.sub(r"\d+/\d+|\d+(\.\d+)?", lambda found: f"number('{found[0]}')", formula)
    return eval(python, {"number": number}, seen)


def read_by_hand(text, name, seen, order):
    """`order` is that in which this reader applies the bounds in parentheses and the rounding."""
    for line in re.findall(r"^(?:IF|ELSE|ALWAYS) .*", text, re.M):
        tests = re.findall(r"(?:IF|AND) (\w+) (\S+) (\S+)", line.partition("THEN")[0])
        if line.startswith("IF") and not all(
            COMPARISONS[o](seen[v], number(x)) for v, o, x in tests
        ):
            continue
        action = re.search(rf"{name} = (.*?)(?: \(((?:0 below|min|max) .*?)\))?(?: AND|$)", line)
        value = worked_out(action[1], seen)
        written = re.findall(r"(0 below|min|max) ([-\d.]+)", action[2] or "")
        bounds = {side: number(bound) for side, bound in written}
        note = "".join(re.findall(rf"^# To work out {name}: (.*)\.$", text, re.M))
        for move in order:
            if move == "round" and (step := re.search(r"round to the (?:nearest (\S+)|day)", note)):
                step = number(step[1] or "1")
                value = math.floor(value / step + Fraction(1, 2)) * step
            elif move == "0 below" and move in bounds:
                value = 0 if value < bounds[move] else value
            elif move in bounds:
                value = (max if move == "min" else min)(value, bounds[move])
        if ends := re.search(r"between (.*) and (.*)", note):
            value = min(max(value, worked_out(ends[1], seen)), worked_out(ends[2], seen))
        return value
    raise AssertionError("no rule applies")


def random_rules(draw, unit):
    def amount():
        size = lambda low, high: f"{draw.randint(low, high) * unit / 10:g}"  # noqa: E731
        text = size(0, 130)
        if draw.random() < 0.8:
            text += f" - {draw.choice([0.2, 0.5, 0.8, 1.5]) * unit / 10:g} * stock"
            text += draw.choice(["", f" + {unit * 6:g} * (index - 0.9)", " + 0.1 * (day - 01/04)"])
        bounds = [f"0 below {size(1, 60)}", f"min {size(0, 45)}", f"max {size(45, 130)}"]
        bounds = [bound for bound in bounds if draw.random() < 0.5]
        return text + (f" ({' ; '.join(bounds)})" if bounds else "")

    def actions():
        date = draw.choice(["day + 5", "day + 40", "05/04", "05/04 + 0.25 * (stock - 50)"])
        return f"date = {date} AND amount = {amount()}"

    test = f"index {draw.choice(list(COMPARISONS))} 0.{draw.randint(7, 9)}"
    test += f" AND day {draw.choice(list(COMPARISONS))} 0{draw.randint(1, 5)}/04"
    return f"STAGE spring\nIF {test} THEN {actions()}\nELSE {actions()}"


@pytest.mark.parametrize(("step", "smallest"), [(10, 0), (5, 0), (10, 30), (0.1, 0)])
def test_printed_rules_run_as_they_read_and_as_their_file_did(step, smallest):
    draw, count = random.Random(1), 12
    observations = (
        Variable("stock", Kind.NUMBER, 0, 150),
        Variable("index", Kind.NUMBER, 0.4, 1.4),
        Variable("day", Kind.DATE, 190, 240),
    )
    date = Variable("date", Kind.DATE, 0, 25, anchor="day")
    amount = Variable("amount", Kind.NUMBER, 0, 10 * step, step, resource="n", smallest=smallest)
    vocabulary = Vocabulary((StageVocabulary("spring", observations, (date, amount)),))
    orders = list(itertools.permutations(["0 below", "min", "max", "round"]))
    for _ in range(60):
        written = parse_rules(random_rules(draw, step), vocabulary)
        text = format_rules(written, "en")
        tenths = np.array([draw.randint(6, 10) for _ in range(count)])
        known = {
            "stock": np.array([5.0 * draw.randint(0, 35) for _ in range(count)]),
            "index": tenths * 0.1,  # 7 × 0.1 is not 0.7 in binary
            "day": np.array([draw.randint(208, 218) for _ in range(count)], float),
        }
        run = decide(parse_rules(text, vocabulary), 0, known, count)
        for name, values in decide(written, 0, known, count).items():
            assert run[name] == pytest.approx(values), text
        applied = {
            "amount": run["amount"].clip(amount.low, amount.high),
            "date": run["date"].clip(date.low, date.high) + known["day"],
        }
        for case, name in itertools.product(range(count), applied):
            seen = {seen: Fraction(f"{values[case]:.1f}") for seen, values in known.items()}
            read = read_by_hand(text, name, seen, draw.choice(orders))
            assert read == pytest.approx(applied[name][case]), (text, seen)


def test_a_stored_threshold_keeps_its_meaning_and_is_printed_where_it_acts(vocabulary, text_with):
    text = text_with(N1="TOUJOURS date_N1 = 20/02 ET qt_N1 = 40 - 0,2 * reliquat (0 sous 40)")
    review = review_draft(split_text(text, ""), vocabulary, "")
    known = {"reliquat": np.array([20.0, 25.0, 26.0])}
    assert decide(review.sheet, 1, known, 3)["qt_N1"].tolist() == [40, 40, 0]
    assert "qt_N1 = 40 - 0,2 * reliquat (0 sous 35)" in format_rules(review.sheet)
    assert review.is_clean
    assert any("(0 below 35)" in finding.message for finding in review.findings)


@pytest.mark.parametrize(
    ("rules", "doubt"),
    [
        ("SI INN < 90 ALORS qt_N3 = 60", "always holds"),
        ("SI INN dans [80 ; 90] ALORS qt_N3 = 60", "never holds"),
        ("SI INN < 1 ALORS qt_N3 = 40 - 1,2 * (INN - 90) (max 80)", "counts from 90"),
        ("SI INN < 1 ALORS qt_N3 = 40-60", r"subtraction.*dans \[40 ; 60\]"),
        ("SI INN < 1 ALORS qt_N3 = 40 – 60 (min 40)", "subtraction"),
        ("SI INN < 1 ALORS qt_N3 = 60-40", r"gives 20.*dans \[40 ; 60\]"),
        ("SI N_sol < 60-40 ALORS qt_N3 = 40", "subtraction"),
        ("SI INN < 1 ALORS qt_N3 = 100/120", "rounded to 0"),
        ("SI INN < 1 ALORS qt_N3 = 0,4", "rounded to 0"),
        ("SI INN < 1 ALORS qt_N3 = 100 - 40", None),
        ("SI INN < 1 ALORS qt_N3 = 190-40-N_sol (min 0 ; max 100)", None),
        ("SI INN < 1 ALORS qt_N3 = 40 - 50 * (INN - 1) [-10 ; +10]", None),
    ],
)
def test_slips_that_would_run_get_a_warning(vocabulary, text_with, rules, doubt):
    review = review_draft(split_text(text_with(N3=f"{rules}\nSINON qt_N3 = 0"), ""), vocabulary, "")
    warnings = [f for f in review.findings if f.severity is Severity.WARNING]
    assert review.sheet
    assert (
        any(re.search(doubt, f.message) and f.line == 2 for f in warnings)
        if doubt
        else not warnings
    )
