"""The subcommands. Each imports what it needs, so that an unchanged build starts fast."""

import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen import __version__
from reportgen.cli import handover
from reportgen.errors import ReportError, suggest
from reportgen.publish.console import Console
from reportgen.publish.failures import explained
from reportgen.publish.options import Options, formats_in, output_folder, profiles_in

if TYPE_CHECKING:
    from reportgen.publish.builder import Standby

_PATH = click.Path(path_type=Path, readable=False)


def _formats(_context: click.Context, _option: click.Parameter, lists: Sequence[str]) -> tuple[str, ...]:
    try:
        return formats_in(lists) if lists else ()
    except ReportError as error:
        raise click.BadParameter(f"{error.message}. {error.fix}") from error


def _profiles(_context: click.Context, _option: click.Parameter, lists: Sequence[str]) -> tuple[str, ...]:
    try:
        return profiles_in(lists)
    except ReportError as error:
        raise click.BadParameter(f"{error.message}. {error.fix}") from error


def _params(_context: click.Context, _option: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    params = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name.strip() and equals):
            raise click.BadParameter(f"'{pair}' is not NAME=VALUE, as in -P alpha=0.01.")
        params[name.strip()] = value.strip()
    return params


def _build_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that `build` and `serve` share."""
    solutions = click.option(
        "--solutions", is_flag=True, help="Build the key in place of the students' copy."
    )
    params = click.option(
        "-P", "--param", "params", multiple=True, callback=_params, metavar="NAME=VALUE",
        help="Set a parameter, or alpha, seed, data or language.",
    )  # fmt: skip
    output = click.option(
        "-o", "--output", type=_PATH, metavar="DIR",
        help="The folder to write into.  [default: build, or build-solutions for the key]",
    )  # fmt: skip
    profiles = click.option(
        "--profile", "profiles", multiple=True, callback=_profiles, envvar="QUARTO_PROFILE", metavar="NAME",
        help="Use a Quarto profile. The default folder becomes build-NAME.",
    )  # fmt: skip
    return output(params(solutions(profiles(command))))


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="reportgen")
def commands() -> None:
    """Turn a short spec into a statistics handout, slides or homework, with every number checked.

    To begin, run `reportgen new` in an empty folder.
    """


@commands.command()
@click.argument("files", nargs=-1, required=True, type=_PATH)
@click.option(
    "--to", "formats", multiple=True, callback=_formats, metavar="FORMATS",
    help="What to write, joined by commas: html, slides, pdf, docx, md, script, ipynb, json, "
    "moodle or qti.  [default: html]",
)  # fmt: skip
@_build_options
@click.option("--force", is_flag=True, help="Run and write everything, changed or not.")
def build(
    files: Sequence[Path],
    formats: tuple[str, ...],
    output: Path | None,
    params: dict[str, str],
    solutions: bool,
    profiles: tuple[str, ...],
    force: bool,
) -> None:
    """Build documents, or a course.

    Each of FILES is a spec (.yaml), a document (.md, .qmd or .Rmd), a course.yaml, a _quarto.yml
    or a _bookdown.yml.

    \b
    Examples:
      reportgen build spec.yaml
      reportgen build spec.yaml --to slides,pdf,docx
      reportgen build spec.yaml --solutions
    """
    from reportgen.publish.builder import Builder

    folder = output_folder(output, solutions, profiles)
    options = Options(folder, formats or ("html",), params, solutions, force, profiles, bool(formats))
    context = click.get_current_context()
    with Builder(options, Console(), context.obj) as builder:
        result = builder.build(files)
    context.exit(1 if result.errors else 0)


@commands.command()
def stop() -> None:
    """End the process that `build` leaves behind.

    It keeps the libraries loaded for the next build, and ends by itself after ten idle minutes.
    """
    try:
        click.echo("Stopped the resident process." if handover.stop() else "No resident process is running.")
    except TimeoutError:
        fix = "If it is suspended, resume or end it. Builds do without it meanwhile."
        raise ReportError("the resident process does not answer", fix) from None


@commands.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N",
    help="The port to listen on.  [default: 8000, or any that is free]",
)  # fmt: skip
@_build_options
def serve(
    file: Path,
    port: int | None,
    output: Path | None,
    params: dict[str, str],
    solutions: bool,
    profiles: tuple[str, ...],
) -> None:
    """Preview a document or a course, rebuilding on each save."""
    from reportgen.publish.serve.preview import preview

    folder = output_folder(output, solutions, profiles)
    preview(file, Options(folder, params=params, solutions=solutions, profiles=profiles), port)


@commands.command()
@click.argument("data", required=False)
def new(data: str | None) -> None:
    """Write a first spec.yaml.

    DATA is your own table, such as a CSV or Excel file. Without it, you get example data too.
    """
    from reportgen.publish.starter import write_starter

    for path in write_starter(data):
        click.echo(f"wrote {path}")
    click.echo("Next: reportgen build spec.yaml, then open build/spec.html")


@commands.command()
@click.argument("name", required=False)
@click.option("--templates", type=click.Path(exists=True, file_okay=False, path_type=Path), metavar="DIR",
              help="Include the lessons of your own templates folder.")  # fmt: skip
def lessons(name: str | None, templates: Path | None) -> None:
    """List the lessons, or the options and parts of one."""
    from reportgen.document import lesson_catalog

    catalog = lesson_catalog(templates)
    formatter = click.HelpFormatter()
    if name is None:
        formatter.write_dl([(lesson.name, lesson.summary) for lesson in catalog.values()])
    elif name not in catalog:
        raise click.UsageError(f"There is no lesson '{name}'. {suggest(name, catalog, 'lessons')}")
    else:
        formatter.write_text(f"{name}: {catalog[name].summary}")
        options = [
            (key, option.description + ("" if option.default is None else f" [default: {option.default}]"))
            for key, option in catalog[name].options.items()
        ]
        if options:
            with formatter.section("Options"):
                formatter.write_dl(options)
        if parts := [(part.name, part.kind) for part in catalog[name].parts]:
            with formatter.section("Parts, and their kinds"):
                formatter.write_dl(parts)
    click.echo(formatter.getvalue(), nl=False)


@commands.command()
def schema() -> None:
    """Print a JSON Schema of the spec, for editors."""
    import json

    from reportgen import document

    click.echo(json.dumps(document.schema(), indent=2))


def run(arguments: Sequence[str] | None = None, standby: "Standby | None" = None) -> int:
    """Carry out a command, and return its exit status. The resident process gives another's `arguments`."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return commands.main(arguments, "reportgen", standalone_mode=False, obj=standby) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        if not standby:  # or else the caller says so, if it was the one to stop
            click.echo("Stopped.", err=True)
        return handover.INTERRUPTED
    except Exception as error:
        Console().error(explained(error))
        return 1
