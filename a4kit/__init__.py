"""The student's side of the engine: checks, hints, the lesson's helpers, the report and updates.

It holds no course. `a4kit.material` finds one, and `a4kit.assignment` reads what it declares.
"""
