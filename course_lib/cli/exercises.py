"""Commands for the exercises: `release` for instructors, `handin` and `update` for students."""

import sys
from pathlib import Path

import click

from course_lib.errors import CourseError
lazy from course_lib.display import count_text
lazy from course_lib.grading.authoring.bundle import build_bundle
lazy from course_lib.grading.authoring.proof import prove
lazy from course_lib.grading.authoring.release import generate, write
lazy from course_lib.grading.authoring.solutions import open_solutions
lazy from course_lib.grading.public_checks import read_checks
lazy from course_lib.grading.student.handin import hand_in
lazy from course_lib.grading.student.update import update as take_in
lazy from course_lib.grading.term.course_file import read_course
lazy from course_lib.lessons.material import PACKAGED, course_root, notebooks_in


@click.command()
@click.argument("notebooks", nargs=-1, help="Paths or numbers. Default: all.")
@click.option(
    "--solutions", type=Path, default="solutions", help="The solutions notebooks' folder.", show_default=True
)
@click.option(
    "--bundle", type=Path, help="The students' folder. Default, if all are released: dist/hadoop-course."
)
@click.option("--lessons", default="", help="The lessons in the bundle, such as 01,04,05.")
@click.option(
    "--cluster/--no-cluster", default=True, help="Prove cluster work on the cluster, as by default."
)
def release(
    notebooks: tuple[str, ...], solutions: Path, bundle: Path | None, lessons: str, cluster: bool
) -> None:
    """Prove the solutions, and make the students' bundle. Writes exercises/ beside their folder."""
    chosen = [start.strip() for start in lessons.split(",") if start.strip()]
    chosen = chosen or [name.partition("_")[0] for name in read_course(solutions.expanduser()).lessons]
    paths = _solutions_named(notebooks, solutions.expanduser())
    if chosen and not notebooks:  # a chosen lesson need not have an exercise
        wanted = {path.resolve() for start in chosen for path in notebooks_in(solutions.expanduser(), start)}
        paths = [path for path in paths if path in wanted]
    failures = 0
    for path in paths:
        try:
            _release_one(path, cluster)
        except CourseError as error:
            print(error, file=sys.stderr)
            failures += 1
    if failures:
        sys.exit(f"{failures} of {len(paths)} notebooks were not released.")
    if bundle or not notebooks:
        root = (paths[0].parent if paths else solutions.expanduser().resolve()).parent
        target = (bundle or root / "dist/hadoop-course").expanduser().resolve()
        print(f"For students: {target}, or {build_bundle(target, root / 'exercises', chosen)}")


def _release_one(path: Path, cluster: bool) -> None:
    exercises = path.parent.parent / "exercises"
    needs_cluster = "EvidenceQuestion(" in path.read_text("utf-8", "replace")
    with open_solutions(path, cluster=cluster and needs_cluster) as solutions:
        for other in exercises.glob("checks/*.json"):
            taken = {spec["id"] for spec in read_checks(other)["questions"]}
            if other.stem != path.stem and (ids := taken & {each.id for each in solutions.questions}):
                raise CourseError(f"{path.name} uses the id {min(ids)}, which {other} has.")
        files = generate(solutions)
        prove(solutions, files, cluster=cluster)
    for backup in write(files, exercises):
        print(f"The exercise had been worked on. That copy is now {backup}.")
    points = sum(question.points for question in solutions.questions)
    note = " Its cluster work was not proved." * (needs_cluster and not cluster)
    print(
        f"Released {path.stem}: {count_text(len(solutions.questions), 'question')}, {points:g} points.{note}"
    )


def _solutions_named(names: tuple[str, ...], folder: Path) -> list[Path]:
    paths = []
    for name in names or [""]:
        if not (found := [Path(name)] if Path(name).is_file() else notebooks_in(folder, name)):
            raise CourseError(f"there is no notebook {name}* in {folder}.", remedy="--solutions FOLDER")
        paths += [path.resolve() for path in found]
    if any(path.parent.name == "exercises" for path in paths):
        raise CourseError("exercises/ is what this command writes.", remedy="name a notebook in solutions/")
    return paths


@click.command()
@click.argument("notebook", help="A path, or an exercise's number.")
@click.option("--out", type=Path, help="The zip to write. Default: beside the notebook.")
def handin(notebook: str, out: Path | None) -> None:
    """Write one file to upload. Reruns your saved notebook as the grader will, and shows the results."""
    found = [Path(notebook).expanduser()]
    if not found[0].is_file():
        found = notebooks_in(_course_folder() / "exercises", notebook)
    if len(found) != 1:
        summary = f"{notebook} could be several notebooks." if found else f"there is no notebook {notebook}."
        raise CourseError(summary, cause=", ".join(path.name for path in found), remedy="give its path")
    print(hand_in(found[0], out)[1])


@click.command()
@click.argument("bundle", type=Path, help="The new zip or folder from your instructor.")
def update(bundle: Path) -> None:
    """Take in corrected exercises and new lessons. Your answers are kept, and a backup is made."""
    changes = take_in(bundle.expanduser(), _course_folder())
    reload = "If one of these is open in JupyterLab, choose File > Reload Notebook from Disk."
    print("\n".join([*changes, reload]) if changes else "Your exercises are up to date.")


def _course_folder() -> Path:
    here = Path.cwd()
    root = next((folder for folder in (here, here.parent) if (folder / "exercises").is_dir()), course_root())
    if root == PACKAGED:
        raise CourseError("there are no exercises in this folder.", remedy="go to your course folder")
    return root
