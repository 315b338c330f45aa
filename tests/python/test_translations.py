import json
import re

from conftest import ROOT

LITERAL = r'"(?:[^"\\]|\\.)*"'


def patterns():
    """The first argument of every tr() in the source."""
    found = set()
    for folder in ("src", "cli"):
        for path in (ROOT / folder).rglob("*.[ch]*"):
            for call in re.findall(rf"\btr\(\s*((?:{LITERAL}\s*)+)", path.read_text()):
                found.add("".join(map(json.loads, re.findall(LITERAL, call))))
    return found


def catalogue():
    return json.loads((ROOT / "locales/zh.json").read_text())


def test_every_message_has_a_translation_and_none_is_left_over():
    assert catalogue().keys() == patterns()


def test_translations_keep_their_arguments_and_flags():
    for english, chinese in catalogue().items():
        for part in (r"\{(\d)", r"--[a-z][a-z0-9-]*"):
            assert set(re.findall(part, english)) == set(re.findall(part, chinese)), english
