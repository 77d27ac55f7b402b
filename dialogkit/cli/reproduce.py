"""reproduce."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dialogkit.cli import options as o
from dialogkit.cli.output import note, print_json, print_table, say
from dialogkit.errors import DialogkitError, suggest


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} h" if seconds > 5400 else f"{max(round(seconds / 60), 1)} min"


def reproduce(
    profile: Annotated[str, Option(help="smoke, cpu, paper, or a YAML file like theirs.")] = "cpu",
    out: Annotated[Path | None, Option(help="Where scores and tables go. By default, results/PROFILE.")] = None,
    only: Annotated[list[str] | None, Option(help="Run just this step, and what it needs. May be repeated.")] = None,
    run: Annotated[bool, Option("--run/--no-run", help="With --no-run, only show the plan and what is done.")] = True,
    as_json: o.Json = False,
) -> None:
    """Train the papers' models and ours, and write the papers' tables. It goes on from where it stopped."""
    from dialogkit.reports.reproduce.profile import Profile

    chosen = Profile.read(profile)

    from dialogkit.reports.reproduce import claims
    from dialogkit.reports.reproduce.page import write_results
    from dialogkit.reports.reproduce.run import files_of, is_done, result_of, run_steps
    from dialogkit.reports.reproduce.steps import plan
    from dialogkit.reports.reproduce.tables import make_tables

    steps = {step.name: step for step in plan(chosen)}
    for name in set(only or ()) - steps.keys():
        raise DialogkitError(f"There is no step named {name!r}. {suggest(name, steps)}")
    out = out or Path("results") / chosen.name
    wanted = [steps[name] for name in only or steps]
    left = {s.name: s.seconds for step in wanted for s in (*step.needs, step) if not is_done(s, out)}
    for name, step in steps.items():
        status = _duration(left[name]) if name in left else "done" if is_done(step, out) else "skipped"
        note(f"{name:<28} {status:>9}  {step.scale}")
    if left:
        note(f"To do: about {_duration(sum(left.values()))} on two CPU cores with bf16, less any part already trained.")
    out.mkdir(parents=True, exist_ok=True)
    if run:
        run_steps(wanted, out)
    results = {name: result_of(step, out) for name, step in steps.items()}
    files = write_results(chosen.name, list(steps.values()), results, out)
    if as_json:
        files += [file for step in steps.values() for file in files_of(step, out)]
        scores = {
            name: result and {part: result[part] for part in ("scores", "intervals")}
            for name, result in results.items()
        }
        return print_json({"files": list(map(str, files)), "steps": scores})
    for table in make_tables(results).values():
        print_table(table.title, table.headers, table.cells)
        if table.note:
            say(table.note + "\n")
    print_table("The papers' claims", claims.HEADERS, claims.judge_claims(results))
    say(f"Wrote results.md, its figure, and the tables as Markdown, CSV and LaTeX to {out}.")
