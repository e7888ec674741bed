"""`xitek rules`: check, export and extract."""

from pathlib import Path
from typing import Annotated

import typer

import xitek
from xitek.cli.bars import progress_bars
from xitek.cli.console import say, tell
from xitek.cli.options import Force, RuleFile, Seed, StudyOption
from xitek.language import Note

app = typer.Typer(no_args_is_help=True, help="Check, export or extract a sheet of rules.")
_SEVERITIES = {
    "error": Note("Error: {cause}"),
    "warning": Note("Warning: {cause}"),
    "note": Note("Note: {cause}"),
}


@app.command()
def check(rules: RuleFile, study: StudyOption = None) -> None:
    """List what is wrong in a rule file, line by line. Exits with 2 on an error or a warning."""
    review = xitek.check_rules(rules, study)
    tell(*review.notes)
    for finding in review.findings:
        tell(_SEVERITIES[finding.severity.value].format(cause=str(finding)))
    if not review.is_clean:
        raise typer.Exit(2)
    typer.echo(say("{file}: no fault found", file=rules))


@app.command()
def export(
    rules: RuleFile,
    out: Annotated[Path, typer.Option(help="Ends in .xlsx, .csv, .json, .md, .html or .txt.")],
    lang: Annotated[str, typer.Option(help="fr writes SI…ALORS, en writes IF…THEN.")] = "fr",
    study: StudyOption = None,
    seed: Seed = None,
    force: Force = False,
) -> None:
    """Write rules in another format or language, with their study and the evidence for each."""
    with progress_bars() as progress:
        xitek.export_rules(
            rules, out, study=study, lang=lang, seed=seed, force=force, progress=progress
        )
    tell(Note("Wrote {file}", file=out))


@app.command()
def extract(
    folder: Annotated[Path, typer.Argument(help="A folder that `xitek explore` wrote.")],
    max_rules: Annotated[
        int | None, typer.Option(help="For each stage. By default the study's.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="By default rules-max-N.txt in the folder.")
    ] = None,
    force: Force = False,
) -> None:
    """Extract rules again from what was learned, into a new file."""
    with progress_bars() as progress:
        sheet, path = xitek.extract_rules(
            folder, max_rules, out=out, force=force, progress=progress
        )
    typer.echo(xitek.format_rules(sheet), nl=False)
    command = f'xitek evaluate "{folder / "rules.txt"}" "{path}"'
    tell(Note("Wrote {file}. To compare: {command}", file=path, command=command))
