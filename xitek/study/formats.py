"""Studies of earlier formats, brought up to date as they are read."""

import tomllib
from importlib import resources

from xitek.learning.settings import FORMER_NAMES
from xitek.storage.versions import Content


def _from_format_1(content: Content) -> Content:
    """It keeps the question that it asked, whatever today's default study asks."""
    text = (resources.files("xitek.study") / "format_1.toml").read_text("utf-8")
    for name, defaults in tomllib.loads(text).items():
        if isinstance(own := content.get(name, {}), dict):
            content = content | {name: defaults | own}
    match content:
        case {"search": {"settings": dict(settings)}}:
            renamed = {learner: _renamed(keys) for learner, keys in settings.items()}
            content["search"] |= {"settings": renamed}
    return content


def _renamed(keys: object) -> object:
    return {FORMER_NAMES.get(k, k): v for k, v in keys.items()} if isinstance(keys, dict) else keys


MIGRATIONS = [_from_format_1]
FORMAT_VERSION = len(MIGRATIONS) + 1
