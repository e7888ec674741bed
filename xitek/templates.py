"""HTML templates, in which users' text stays text and a missing value is an error."""

import jinja2


def templates_of(package: str, folder: str = "templates") -> jinja2.Environment:
    """Those of a folder of a package."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
