"""From what was observed of one answer to its mark."""

from typing import Any

from course_lib.grading.judging.cases import judge_cases
from course_lib.grading.judging.evidence import judge_evidence
from course_lib.grading.marks import Fault, Mark
from course_lib.grading.plain import Json, decode, value_digest

WANTED = {
    "job": "a job, a list of jobs or a driver function, as the question says",
    "function": "a function: give its name, without brackets",
    "value": "a plain value, such as a number, a string or a list",
    "prose": "text between triple quotes",
    "evidence": "what the question asks you to get from the cluster",
}
PROBLEMS = {
    "blank": "`{answer}` is still to be written.",
    "missing": "the notebook does not define `{answer}` when it runs from the top.",
    "unrecorded": "no cluster work is recorded. Run it, run its check cell, and save the notebook.",
    "timeout": "your answer took too long, and was stopped. Look for a loop that never ends.",
    "crash": "your answer ended its process, or gave far too much output.",
    "setup": "this machine lacks something that the check needs. `course doctor` says what.",
    "type": "`{answer}` must be {wanted}.",
}


def judge(spec: Json, observed: Any) -> Mark:
    """Points need positive evidence: anything missing or misshapen in `observed` scores zero."""
    try:
        return _judge(spec, observed)
    except LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError:
        return _problem(spec, "crash")


def _judge(spec: Json, observed: Json) -> Mark:
    if "problem" in observed:
        return _problem(spec, observed["problem"], str(observed.get("detail", ""))[:2000])
    if spec["kind"] == "prose":
        return _prose(spec, observed["value"])
    if spec["kind"] == "value":
        share, faults = _value(spec, decode(observed["value"]))
    elif spec["kind"] == "evidence":
        share, faults = judge_evidence(spec, observed)
        if not faults and "expected" not in spec:
            return Mark(spec["id"], "recorded", None, spec["points"])
    else:
        share, faults = judge_cases(spec, observed["cases"])
    score = round(spec["points"] * share, 2)
    return Mark(spec["id"], "not yet" if faults else "correct", score, spec["points"], tuple(faults))


def _problem(spec: Json, name: str, detail: str = "") -> Mark:
    fault = Fault(name, PROBLEMS[name].format(**spec, wanted=WANTED[spec["kind"]]), detail, name)
    if name == "setup":  # no fault of the student's, so no zero
        return Mark(spec["id"], "not checked", None, spec["points"], (fault,))
    untouched = name in ("blank", "missing", "unrecorded")
    return Mark(spec["id"], "not started" if untouched else "not yet", 0, spec["points"], (fault,))


def _value(spec: Json, value: Any) -> tuple[float, list[Fault]]:
    signature = value_digest(spec, value)
    if signature in spec["accepted"]:
        return 1, []
    reason = "that is not the right value."
    if shape_of(value) != spec["shape"]:
        reason = f"the answer is {spec['shape']}, and yours is {shape_of(value)}."
    return 0, [Fault("value", reason, signature=signature)]


def shape_of(value: Any) -> str:
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, int | float):
        return "a number"
    return "a string" if isinstance(value, str) else f"a {type(value).__name__}".replace("tuple", "list")


def _prose(spec: Json, text: Any) -> Mark:
    if not isinstance(text, str):
        return _problem(spec, "type")
    if not text.strip(". \n"):
        return _problem(spec, "blank")
    return Mark(spec["id"], "recorded", None, spec["points"])
