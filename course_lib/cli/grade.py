"""`course grade`, for instructors."""

from pathlib import Path

import click

from course_lib.errors import CourseError
lazy from course_lib.grading.batch import grade as batch
lazy from course_lib.grading.synthetic.students import make_class


@click.command()
@click.argument(
    "submissions",
    type=Path,
    required=False,
    help="A folder, or a Canvas or Moodle zip. Default: what --out already holds.",
)
@click.option("--out", type=Path, required=True, help="The grading folder, for marks, feedback and records.")
@click.option("--solutions", type=Path, help="Default: as last time, or ./solutions.")
@click.option("--sheet", type=Path, help="Canvas's gradebook, Moodle's worksheet, or a list of ids.")
@click.option("--column", default="", help="The assignment's title in Canvas's gradebook.")
@click.option("--exercise", default="", help="Its number. Default: recognised from the notebooks.")
@click.option(
    "--markers", type=click.IntRange(1), default=1, help="Share new prose out over this many sheets."
)
@click.option("--student", default="", help="Rerun this student's work.")
@click.option("--explain", is_flag=True, help="With --student: replay it and show what failed.")
@click.option("--again", is_flag=True, help="Rerun everyone, even where nothing has changed.")
@click.option("--new-secret", is_flag=True, help="Accept a changed course secret.")
@click.option(
    "--jobs", type=click.IntRange(0), default=0, help="Notebooks at a time. Default: one for each core."
)
@click.option("--no-sandbox", is_flag=True, help="Let students' code do all that you can.")
@click.option(
    "--synthetic",
    type=click.IntRange(0, 5000),
    default=0,
    help="Make and grade a synthetic class of this size.",
)
def grade(
    submissions: Path | None,
    out: Path,
    solutions: Path | None,
    sheet: Path | None,
    column: str,
    exercise: str,
    markers: int,
    student: str,
    explain: bool,
    again: bool,
    new_secret: bool,
    jobs: int,
    no_sandbox: bool,
    synthetic: int,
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
