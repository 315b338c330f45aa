import json
import re

from conftest import CHINESE, ROOT

LITERAL = r'"(?:[^"\\]|\\.)*"'
PROSE_KEYS = {"title", "summary", "caption", "conclusion", "name", "rows"}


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


def untranslated(node, is_prose=False):
    """Prose that is not in both languages. A formula or a name, such as ReLU, may stand alone."""
    if isinstance(node, str):
        is_english = re.search(r"[a-z]{3,} [a-z]+|\b[a-z]{8,}\b", node) and not CHINESE.search(node)
        return [node] if is_prose and is_english else []
    if isinstance(node, list):
        return [text for item in node for text in untranslated(item, is_prose)]
    if not isinstance(node, dict):
        return []
    if node.keys() & {"en", "zh"}:
        is_whole = node.get("en") and node.get("zh")
        return untranslated(node["zh"], True) if is_whole else [node]
    return [
        text
        for key, value in node.items()
        if key != "model"
        for text in untranslated(value, key in PROSE_KEYS)
    ]


def test_all_prose_of_lessons_and_exercises_is_in_both_languages():
    for path in [*ROOT.glob("lessons/*.json"), *ROOT.glob("exercises/*.json")]:
        assert untranslated(json.loads(path.read_text())) == [], path.name


def test_a_missing_translation_is_found():
    words = "Add them up"
    for caption in (words, {"en": words}, {"en": words, "zh": ""}, {"en": words, "zh": words}):
        assert untranslated({"parts": [{"steps": [{"caption": caption}]}]})
