"""Exercises that check themselves.

Checking has two sides, with only JSON between them:

    spec = question.spec(seed)                      questions/  inputs and expected answers
    observed = observe(answer, request_for(spec))   running/    runs the student's code; knows no answers
    mark = judge(spec, observed)                    judging/    knows the answers; runs nothing

`submission.py` takes a whole notebook through these steps. Three packages build on it:

    student/     `check`, `course handin` and `course update`
    authoring/   `course release`
    batch/       `course grade`, with intake/, sandbox/, sheets/ and term/; synthetic/ makes a class to try
"""

import course_lib.lessons  # noqa: F401 - it makes nbformat quick to import
