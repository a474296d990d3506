"""A tool's arguments and result, as the text and the outcome of an action."""

import inspect
import json
import subprocess
from collections.abc import Callable, Mapping
from typing import Any, Literal

from . import _limits

Outcome = Literal["ok", "failed", "unknown"]

#: Parameters through which a framework hands a tool its context, and not the model's input.
_CONTEXT = {"self", "cls", "ctx", "context", "config", "runtime", "store", "state"}


def text_of(value: object) -> str:
    """A value as text that fits an event. A long one keeps both ends."""
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    try:
        text = (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )
    except Exception:  # Any object may come here, and reporting it must not break the tool.
        text = f"[{type(value).__name__}]"
    half = _limits.TEXT_CHARS // 2 - 2
    return text if len(text) <= _limits.TEXT_CHARS else f"{text[:half]}\n…\n{text[-half:]}"


def arguments_of(tool: Callable[..., Any], args: tuple[Any, ...], named: dict[str, Any]) -> object:
    try:
        given = inspect.signature(tool).bind(*args, **named).arguments
    except (TypeError, ValueError):
        return [*args, named]
    plain = (str, int, float)
    return {name: it for name, it in given.items() if name not in _CONTEXT or isinstance(it, plain)}


def input_of(arguments: object) -> str:
    """A shell's bare command line, or else the arguments as JSON."""
    if isinstance(arguments, Mapping):
        command = arguments.get("command", arguments.get("cmd"))
        others = set(arguments) - {"command", "cmd", "timeout", "description"}
        if isinstance(command, str) and not others:
            return text_of(command)
    return text_of(arguments)


def result_of(result: object) -> tuple[Outcome, str]:
    if isinstance(result, subprocess.CompletedProcess | subprocess.CalledProcessError):
        streams = [text_of(it).rstrip() for it in (result.stdout, result.stderr) if it]
        return "failed" if result.returncode else "ok", text_of("\n".join(streams))
    if isinstance(result, BaseException):
        return "failed", text_of(f"{type(result).__name__}: {result}")
    text = "" if result is None else text_of(result)
    flags = ("error", "is_error", "isError", "exit_code", "exitCode", "returncode")
    flagged = isinstance(result, Mapping) and any(result.get(flag) for flag in flags)
    return "failed" if flagged or text.startswith("Error:") else "ok", text
