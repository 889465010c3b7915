"""`course grade`, for instructors."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from course_lib.errors import CourseError
lazy from course_lib.grading.batch import grade as batch
lazy from course_lib.grading.synthetic.students import make_class

commands = typer.Typer()


@commands.command()
def grade(
    out: Annotated[Path, Option(help="The grading folder, for marks, feedback and records.")],
    submissions: Annotated[
        Path | None, Argument(help="A folder, or a Canvas or Moodle zip. Default: what --out already holds.")
    ] = None,
    solutions: Annotated[Path | None, Option(help="Default: as last time, or ./solutions.")] = None,
    sheet: Annotated[
        Path | None, Option(help="Canvas's gradebook, Moodle's worksheet, or a list of ids.")
    ] = None,
    column: Annotated[str, Option(help="The assignment's title in Canvas's gradebook.")] = "",
    exercise: Annotated[str, Option(help="Its number. Default: recognised from the notebooks.")] = "",
    markers: Annotated[int, Option(min=1, help="Share new prose out over this many sheets.")] = 1,
    student: Annotated[str, Option(help="Rerun this student's work.")] = "",
    explain: Annotated[
        bool, Option("--explain", help="With --student: replay it and show what failed.")
    ] = False,
    again: Annotated[bool, Option("--again", help="Rerun everyone, even where nothing has changed.")] = False,
    new_secret: Annotated[bool, Option("--new-secret", help="Accept a changed course secret.")] = False,
    jobs: Annotated[int, Option(min=0, help="Notebooks at a time. Default: one for each core.")] = 0,
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Let students' code do all that you can.")
    ] = False,
    synthetic: Annotated[
        int, Option(min=0, max=5000, help="Make and grade a synthetic class of this size.")
    ] = 0,
) -> None:
    """Grade a class. Run it again to resume, to take in manual marks, or to regrade."""
    out = out.expanduser().resolve()
    if explain and (new_secret or not student):
        raise CourseError(
            "--explain replays one student's work as it was graded.", remedy="--student ID --explain"
        )
    if synthetic:
        if submissions or solutions or sheet or (any(out.glob("*")) and not (out / "synthetic").is_dir()):
            raise CourseError("a synthetic class stands alone.", remedy="only --synthetic N --out NEW_FOLDER")
        made = make_class(out / "synthetic", synthetic)
        submissions, solutions, sheet = made.submissions, made.solutions, made.sheet
    submissions, solutions, sheet = (
        path and path.expanduser().resolve() for path in (submissions, solutions, sheet)
    )
    options = batch.Options(
        out=out,
        submissions=submissions,
        solutions=solutions,
        sheet=sheet,
        column=column,
        exercise=exercise,
        student=student,
        again=again,
        new_secret=new_secret,
        sandbox=not no_sandbox,
        jobs=jobs,
        markers=markers,
    )
    print(batch.explain(options) if explain else batch.grade(options))
