"""What every command shares: `--lang`, help in that language, and one message for a mistake."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperGroup

from rules.names import did_you_mean
from weather.causes import system_cause
from xitek.cli.console import say, tell
from xitek.cli.hints import hints_for
from xitek.errors import MISTAKES, InputError
from xitek.language import Language, Note, joined

_UsageError: Any = typer.BadParameter.__base__  # which typer does not export
# The words that typer puts around ours, by their name in typer.rich_utils.
_HELP_WORDS = {
    "COMMANDS_PANEL_TITLE": Note("Commands"),
    "DEFAULT_STRING": Note("[default: {}]"),
    "REQUIRED_LONG_STRING": Note("[required]"),
}


class Commands(TyperGroup):
    """Ends on a user's mistake with one message. Any other error keeps its traceback."""

    flags: tuple[str, ...] = ()

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        say.code = "en"
        with self._telling_mistakes():
            args, lang = _without_lang(args)
            say.code = Language(lang or "en").code
            command: Any = self
            words = list(args)
            while words and isinstance(command, TyperGroup) and not words[0].startswith("-"):
                if (word := words.pop(0)) not in command.commands:
                    remedy = did_you_mean(word, command.commands)
                    raise InputError("{word} is not a command{remedy}", word=word, remedy=remedy)
                command = command.commands[word]
            self.flags = tuple(flag for parameter in command.params for flag in parameter.opts)
            if {"--help", "-h"} & set(words) or (isinstance(command, TyperGroup) and not words):
                if "--lang" not in self.flags:
                    command.params += [each for each in self.params if each.name == "lang"]
                _prepare_help(command, ctx)
            elif lang and "--lang" in self.flags:
                args.insert(len(args) - len(words), f"--lang={say.code}")
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with self._telling_mistakes():
            return super().invoke(ctx)

    @contextmanager
    def _telling_mistakes(self) -> Iterator[None]:
        hints = []
        try:
            yield
            return
        except BrokenPipeError:  # as under `| head`, which typer ends quietly
            raise
        except OSError as error:
            if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None  # as Windows says it
            cause = system_cause(error)
            if error.filename:
                cause = Note("{source}: {cause}", source=error.filename, cause=cause)
        except MISTAKES as error:
            cause, hints = say(error), hints_for(error.code, self.flags)
        except _UsageError as error:
            if type(error).__name__ == "NoArgsIsHelpError":
                raise
            cause = _usage_cause(error, self.flags)
            hints = [f"{error.ctx.command_path} --help"] if error.ctx else []
        tell(Note("Error: {cause}", cause=cause))
        if hints:
            tell(Note("Hint: {hints}", hints=joined(Note("; "), hints)))
        raise typer.Exit(2)


def _without_lang(args: list[str]) -> tuple[list[str], str]:
    """The other arguments, and the language. It may stand anywhere, and is needed first."""
    others, lang, words = [], "", iter(args)
    for word in words:
        if found := re.fullmatch("--lang(?:=(.*))?", word):
            lang = found[1] or next(words, "?")
        else:
            others.append(word)
    return others, lang


def _usage_cause(error: Any, flags: tuple[str, ...]) -> Note:
    """What typer found wrong with the command line, by the class of its error."""
    match type(error).__name__:
        case "NoSuchOption":
            remedy = did_you_mean(error.option_name, (f for f in flags if f.startswith("--")))
            return Note("No such option {name}{remedy}", name=error.option_name, remedy=remedy)
        case "MissingParameter":
            missing = Note("{name} is missing. {help}")
            return missing.format(name=error.param.opts[0], help=say(error.param.help or ""))
        case "BadParameter":
            invalid = Note("Invalid value for {name} ({detail}). {help}")
            help = say(error.param.help or "")
            return invalid.format(name=error.param.opts[0], detail=error.message, help=help)
        case "BadOptionUsage":
            return Note("{name} lacks its value, or takes none.", name=error.option_name)
    return Note("{detail}. Put quotes around a name that has spaces.", detail=error.message)


def _prepare_help(command: Any, ctx: Any) -> None:
    from typer import rich_utils  # slow to import

    for name, word in _HELP_WORDS.items():
        setattr(rich_utils, name, say(word))
    parameters = command.get_params(ctx)
    for each in (command, *getattr(command, "commands", {}).values(), *parameters):
        each.help = say(each.help or "")
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""  # or help shows <bool>, as if it took a value
        elif getattr(parameter, "multiple", False) and not parameter.metavar:
            parameter.metavar = "<value>"  # or help shows <list[Path]>
