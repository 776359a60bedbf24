import click


@click.command("build")
@click.option("--targets", is_flag=True, help="Also redraw the target pictures of plot questions.")
def command(targets: bool) -> None:
    """Regenerate the stubs, the checks' records and the notebooks from their sources.

    For authors, in a checkout. A stub file in which someone has worked is never overwritten.
    """
    import nbformat

    from a4kit.assignment import assignments
    from a4kit.checks.records import record_path
    from a4kit.material import use_material
    from grading.authoring import lessons
    from grading.authoring.records import record_text
    from grading.authoring.stubs import write_stubs
    from grading.course import material_here
    from grading.material import masters_folder

    use_material(material_here())
    for assignment in assignments().values():
        write_stubs(assignment)
        for exercise in assignment.exercises:
            record_path(exercise).write_text(record_text(assignment, exercise), encoding="utf-8")
        if targets:
            lessons.draw_targets(assignment)
        for suffix, build in (
            ("", lessons.student_notebook),
            ("-instructor", lessons.instructor_notebook),
        ):
            path = masters_folder() / f"{assignment.name}{suffix}.ipynb"
            nbformat.write(build(assignment), path)
            click.echo(f"Wrote {path}")
