"""`tocstream train`: learn the heading styles of a folder of PDFs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from tocstream.cli.options import Model
from tocstream.cli.terminal import say, warn
from tocstream.schemas.errors import InputError, UsageError


def train(
    folder: Annotated[Path, Argument(help="PDFs that have bookmarks or printed contents.")],
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")] = Path(
        "headings.npz"
    ),
    model: Model = None,
) -> None:
    """Learn headings from your own PDFs, with no labelling, and write a model for --model."""
    from tocstream.exports.atomic import check_writable, drafting, is_among
    from tocstream.pipeline.analysis import load_models
    from tocstream.pipeline.evaluation import files_in, study_pdf
    from tocstream.pipeline.teaching import held_out_scores, lesson_from, teach

    if output.suffix != ".npz" or not output.parent.is_dir():
        raise UsageError(f"{output}: name a file that ends in .npz, in a folder that exists")
    if model and is_among(output, [model]):
        raise UsageError(f"{model} is an input and stays as it is: name another file with -o")
    check_writable(output.parent)
    models = load_models(model)
    lessons, failed = [], False
    for path in files_in(folder, ".pdf"):
        try:
            lesson = lesson_from(study_pdf(path), models)
        except InputError as error:
            warn(error)
            failed = True
            continue
        if lesson and lesson.is_usable:
            lessons.append(lesson)
        else:
            warn(f"{path}: skipped: neither bookmarks nor printed contents that its text confirms")
    if len(lessons) < 2:
        raise InputError(f"{folder}: needs two PDFs to learn from, so that one can be held out")
    held, before, after = held_out_scores(models.headings, lessons)
    say(f"{len(lessons)} books, {sum(len(lesson.levels) for lesson in lessons)} headings")
    say(f"entry F1 on {held} held out, from headings alone: {before:.3f} before, {after:.3f} after")
    with drafting(output) as draft:
        draft.write_bytes(teach(models.headings, lessons).encode())
    say(f"wrote {output}, learned from all the books; use it with --model")
    if after < before:
        warn("the held-out books did better before: prefer the model that you had")
    if failed:
        raise Exit(InputError.exit_code)
