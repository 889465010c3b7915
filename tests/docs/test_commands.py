"""Every `course` command in the manual is one that the real parser takes."""

import re
import shlex

import pytest
from click import UsageError

from course_lib.cli import app
from tests.docs.pages import PAGES, ROOT, blocks, inline, name_of

COMMANDS = app.commands
PASS_OPTIONS_ON = ("exec", "lab", "simulate")
CALL = re.compile(r"(?:^|[&;|=]\S* +|sudo |time )(?:\./)?course +([a-z].*)", re.MULTILINE)


def check_options(words):
    verb, *rest = words
    assert verb in COMMANDS, f"course has no command {verb}"
    known = {name for each in COMMANDS[verb].params for name in (*each.opts, *each.secondary_opts)}
    used = set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(rest))) - {"--help"}
    assert verb in PASS_OPTIONS_ON or used <= known, f"course {verb} has no option {used - known}"


def check_line(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = [*lexer, ";"]
    end = next(number for number, word in enumerate(words) if set(word) <= set(lexer.punctuation_chars))
    check_options(words[:end])
    COMMANDS[words[0]].make_context(words[0], words[1:end])
    for later in CALL.findall(" ".join(words[end:-1])):
        check_line(later)


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("notebooks/*.md"))], ids=name_of)
def test_the_commands_parse(page):
    for block in blocks(page):
        if block.language == "sh":
            for line in CALL.findall(block.code.replace("\\\n", " ")):
                check_line(line)
    for span in inline(page, "code_inline"):  # these may be fragments, or have [placeholders]
        for call in CALL.findall(span.content):
            check_options(call.split())


@pytest.mark.parametrize(
    "line", ["strat", "start --node 1", "start --nodes many", "run -p n", "init", "run 01 && course tset 01"]
)
def test_a_wrong_command_is_noticed(line):
    with pytest.raises((AssertionError, UsageError)):
        check_line(line)
