"""An outlook's next decisions and their options, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xitek.advice.cells import written
from xitek.advice.forecast import Forecast, Step
from xitek.language import Language


def told(forecasts: Sequence[tuple[str, Forecast]], say: Language) -> str:
    """One field shows all its options, and several only the best of each."""
    is_alone = len(forecasts) == 1
    lines = [] if is_alone else [say("outlook.options")]
    for name, each in forecasts:
        opening = "" if is_alone else f"{name}{say('advice.colon')}"
        lines += [opening + say("outlook.nothing_left")] * (not each.steps)
        for step in each.steps:
            first, *others = _lines(step, is_alone, say)
            lines += [opening + first, *(f"  {line}" for line in others)]
    return "\n".join(lines)


def _lines(step: Step, in_full: bool, say: Language) -> Iterator[str]:
    decision, options = step.advice, step.options
    values = _decisions(next(option for option in options if option["advised"]), say)
    yield say("outlook.next", stage=decision["stage"], day=decision["opens"], values=values)
    yield from filter(None, [decision["rule"] * in_full, decision["note"]])
    if in_full:
        yield say("outlook.options")
        yield from (_option(each, say) + " ←" * each["advised"] for each in options)
    else:
        best = max(options, key=lambda option: option["gain_eur_ha"])
        yield f"{say('outlook.best', count=len(options))} {_option(best, say)}"


def _decisions(option: Mapping[str, Any], say: Language) -> str:
    names = list(option)[: list(option).index("advised")]
    return ", ".join(f"{n} = {written(option[n], say)}" for n in names if option[n] is not None)


def _option(option: Mapping[str, Any], say: Language) -> str:
    def with_interval(name: str, signed: bool) -> str:
        half = (option[f"{name}_high"] - option[f"{name}_low"]) / 2
        return f"{say.number(option[f'{name}_eur_ha'], 0, signed):>6} ± {say.number(half):<3}"

    figures = with_interval("margin", False) + with_interval("gain", True)
    return f"{_decisions(option, say):<30}{figures}".rstrip()
