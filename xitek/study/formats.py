"""Studies of earlier formats, brought up to date as they are read."""

import tomllib
from importlib import resources

from xitek.storage.versions import Content, migrated

# Learner settings as release 0.1.0 named them. Studies of format 2 may hold them too.
_FORMER_NAMES = {
    "same_luck": "common_random_numbers",
    "wander": "off_policy_share",
    "step": "learning_rate",
    "rho_step": "rho_learning_rate",
    "trace": "trace_decay",
}
# The built-in scenarios of formats 1 and 2, whose spring lay between winter and summer.
_FORMER_SCENARIOS = {
    f"tracc-{year}": {"name": f"tracc-{year}", "warming_level_c": level_c, "co2_ppm": co2_ppm}
    for year, level_c, co2_ppm in ((2030, 2.0, 440), (2050, 2.7, 500), (2100, 4.0, 650))
}


def _from_format_1(content: Content) -> Content:
    """The study with the defaults of its day, so that it keeps the question that it asked."""
    text = (resources.files("xitek.study") / "format_1.toml").read_text("utf-8")
    return _with_defaults(content, tomllib.loads(text))


def _with_defaults(content: Content, tables: Content) -> Content:
    for name, defaults in tables.items():
        if isinstance(own := content.get(name, {}), dict):
            content = content | {name: defaults | own}
    return content


def _from_format_2(content: Content) -> Content:
    """The study with its clauses and scenarios, every reading, and fields that are always free."""
    former = {"ranges": {"waits_for_harvest": False}, "regulation": {"former_clauses": True}}
    former["search"] = {"uses_rare_readings": True}
    match content:
        case {"weather": {"scenarios": list(names)} as source}:
            scenarios = [_FORMER_SCENARIOS.get(str(name).lower(), name) for name in names]
            content = content | {"weather": {**source, "scenarios": scenarios}}
    return _with_defaults(content, former)


_MIGRATIONS = [_from_format_1, _from_format_2]
FORMAT_VERSION = len(_MIGRATIONS) + 1


def _rename(keys: object) -> object:
    return {_FORMER_NAMES.get(k, k): v for k, v in keys.items()} if isinstance(keys, dict) else keys


def migrate_study(content: Content, source: str) -> Content:
    """The keys of a stored study, in today's format."""
    content = migrated(content, _MIGRATIONS, source)
    match content:
        case {"search": {"settings": dict(settings)} as search}:
            renamed = {learner: _rename(keys) for learner, keys in settings.items()}
            content["search"] = {**search, "settings": renamed}
    return content
