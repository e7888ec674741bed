"""What is said of any strategy's score, by either report or by the page."""

from collections.abc import Iterator, Mapping, Sequence

from xitek.estimate import Estimate
from xitek.language import Language, Note
from xitek.scoring.cells import REAL_YEARS, Scored
from xitek.scoring.playing import Played
from xitek.scoring.statistics import BASELINES, Statistics
from xitek.wheat import WheatProblem

# Well past the 1–3 % that adapting to observations is expected to earn.
SUSPECT_GAIN_SHARE = 0.05
OFTEN_OVERRIDDEN_SHARE = 0.05
BASELINE_TITLES = {
    "practice": Note("practice (the balance sheet)"),
    "fixed": Note("the best fixed plan"),
    "current_rules": Note("your current rules"),
}


def basis_line(seasons: int, problem: WheatProblem, say: Language) -> str:
    """What the figures rest on, and what their intervals cover."""
    return say(
        "These are simulations of {seasons} seasons on which nothing was chosen. Intervals "
        "cover the sampling of those seasons, not the errors of the crop model."
        if problem.parameters.variants is None
        else "These are simulations of {seasons} seasons on which nothing was chosen, each grown "
        "by one of several variants of the model that fit the trials as well. Ranges cover the "
        "doubt on its values, and not a fault in its equations."
    ).format(seasons=say.number(seasons))


def suspect_lines(
    gains: Mapping[str, Estimate], margins_eur_ha: Mapping[str, float], say: Language
) -> list[str]:
    """A warning if the gain over either of XITEK's own baselines is too good to be true."""
    names = [
        say(BASELINE_TITLES[name])
        for name in ("practice", "fixed")
        if gains[name].mean > SUSPECT_GAIN_SHARE * abs(margins_eur_ha[name])
    ]
    warning = say(
        "Beware: the gain over {baselines} is well above the usual 1–3 % of the margin. Before "
        "trusting it, check that the baselines suit the study and that the rules make agronomic "
        "sense."
    )
    return [warning.format(baselines=say(" and ").join(names))] if names else []


def overridden_lines(shares: Mapping[str, float], say: Language) -> list[str]:
    """`shares` are those of the seasons in which a bound changed each decision."""
    often = [
        say("{name} in {share} of seasons", name=name, share=say.percent(share))
        for name, share in shares.items()
        if share >= OFTEN_OVERRIDDEN_SHARE
    ]
    line = say("A range or the regulation overrode the rules: {decisions}.")
    return [line.format(decisions=say("; ").join(often))] if often else []


def failure_lines(played: Played, say: Language) -> Iterator[str]:
    if (failed := played.outcomes["crop_failed"].mean()) >= 0.001:
        yield say("The crop fails in {share} of seasons.", share=say.percent(failed, 1))


def real_year_lines(grid: Sequence[Scored], name: str, say: Language) -> list[str]:
    real = [s.statistics[name] for s in grid if s.cell.labels["scenario"] == REAL_YEARS]
    return [
        say.plural(
            "On the only real year: {gains}. One year cannot settle a gain.",
            "On the {count} real years: {gains}. So few years rarely settle a gain this small.",
            statistics.gains["fixed"].count,
            gains=gains_over_baselines(statistics, say),
        )
        for statistics in real[:1]
    ]


def gains_over_baselines(statistics: Statistics, say: Language) -> str:
    """The gain over each baseline, the stronger first."""
    gains = {name: statistics.gains[name] for name in BASELINES if name in statistics.gains}
    return say("; ").join(
        say("{gain} €/ha against {baseline}").format(
            gain=say.plus_minus(gain.mean, gain.se), baseline=say(BASELINE_TITLES[name])
        )
        + (f" ({say.doubt(gain)})" if any(gain.by_variant) else "")
        for name, gain in sorted(gains.items(), key=lambda pair: pair[1].mean)
    )
