"""What other libraries find wrong with a user's file, as notes that can be translated."""

import errno
import re
from collections.abc import Mapping
from typing import Any

from weather.notes import Note

# By the start of pydantic's type of error. The first that fits is taken.
_CAUSES = {
    "greater_than_equal": Note("it should be greater than or equal to {ge:.10g}"),
    "greater_than": Note("it should be greater than {gt:.10g}"),
    "less_than_equal": Note("it should be less than or equal to {le:.10g}"),
    "less_than": Note("it should be less than {lt:.10g}"),
    "multiple_of": Note("it should be a multiple of {multiple_of:.10g}"),
    "too_short": Note("it should list at least {min_length}"),
    "too_long": Note("it should list at most {max_length}"),
    "string_too_short": Note("it should not be empty"),
    "string_too_long": Note("it should have at most {max_length} characters"),
    "string_type|path_type": Note("it should be text, in quotation marks"),
    "literal_error|enum": Note("it should be one of {expected}"),
    "int_": Note("it should be a whole number"),
    "float_|finite_number": Note("it should be a finite number, without its unit"),
    "bool_": Note("it should be true or false"),
    "tuple_type|list_type": Note("write a list in square brackets, even of one item"),
    "dict_type|model_": Note("it should be a table of keys"),
    "missing": Note("a value is needed"),
    "extra_forbidden": Note("unknown key"),
}

_REFUSALS = {
    errno.ENOENT: Note("No such file or directory"),
    errno.EACCES: Note("Permission denied"),
    errno.EISDIR: Note("Is a directory"),
    errno.ENOTDIR: Note("Not a directory"),
    errno.ENOSPC: Note("No space left on device"),
    errno.EROFS: Note("Read-only file system"),
    errno.ENAMETOOLONG: Note("File name too long"),
    errno.EINVAL: Note("Invalid argument"),
}


def system_cause(error: OSError) -> str:
    """Why the system refused a file."""
    return _REFUSALS.get(error.errno or 0) or error.strerror or str(error)


def validation_cause(problem: Mapping[str, Any]) -> Note | Exception:
    """Why pydantic refused a value: the error of one of our validators, or else a note."""
    context = dict(problem.get("ctx", {}))
    if isinstance(error := context.get("error"), Exception):
        return error
    if "expected" in context:
        context["expected"] = context["expected"].replace("' or '", "', '")
    cause = next((c for kind, c in _CAUSES.items() if re.match(kind, problem["type"])), None)
    return Note(cause or Note("it is not valid: {detail}"), detail=problem["msg"], **context)


def toml_cause(error: Exception) -> Note:
    """Where a text stops being TOML. Both of the parsers in use say so in their message."""
    if line := re.search(r"line (\d+)", str(error)):
        return Note("line {line} cannot be read: {detail}", line=line[1], detail=error)
    return Note("its end cannot be read, or a key comes twice: {detail}", detail=error)
