"""Groups of options that commands share, each a section of the help."""

import functools
from collections.abc import Callable
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


_SECTIONS: dict[click.Parameter, str] = {}


class Sectioned(click.Command):
    """A command whose help lists its own options first, then each shared group under a title."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (entry := parameter.get_help_record(ctx)):
                sections.setdefault(_SECTIONS.get(parameter, "Options"), []).append(entry)
        for title, entries in sections.items():
            with formatter.section(title):
                formatter.write_dl(entries, col_max=22)


def mark_section(title: str, *parameters: click.Parameter) -> tuple[click.Parameter, ...]:
    """The parameters, marked as one section of the help."""
    _SECTIONS.update(dict.fromkeys(parameters, title))
    return parameters


def gather_options(name: str, build: Callable[..., Any], *parameters: click.Parameter) -> Decorator:
    """Add the parameters to a command, which receives `name=build(**those that were given)`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathering(**values: Any) -> Any:
            given = {str(p.name): values.pop(str(p.name)) for p in parameters}
            given = {key: value for key, value in given.items() if value is not None}
            return command(**values, **{name: build(**given)})

        earlier = getattr(command, "__click_params__", [])
        gathering.__dict__["__click_params__"] = [*earlier, *reversed(parameters)]
        return gathering

    return decorate
