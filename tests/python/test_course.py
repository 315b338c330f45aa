"""Every lesson in every format, read back by other programs."""

import json
import re
import subprocess
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from conftest import CHINESE, ROOT


def poppler(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def squeezed(text):
    return re.sub(r"\s", "", text)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_lesson_in_every_format(workings, tmp_path, language):
    formats = "html,pdf,png,svg,gif,xlsx,json,txt"
    report = workings("lesson", "--all", "--format", formats, "--lang", language, "-o", ".")
    assert "notes" not in report  # such as of a missing glyph
    for lesson in workings("lesson")["lessons"]:
        files = {kind: tmp_path / f"{lesson['name']}.{kind}" for kind in formats.split(",")}
        sheet = json.loads(files["json"].read_text())
        assert bool(CHINESE.search(sheet["title"])) == (language == "zh")
        printed = squeezed(poppler("pdftotext", "-raw", files["pdf"], "-"))
        for step in sheet["steps"]:
            assert squeezed(step["caption"]) in printed, lesson["name"]
        picture = Image.open(files["png"])
        drawing = ElementTree.parse(files["svg"]).getroot()
        assert float(drawing.get("viewBox").split()[2]) == pytest.approx(picture.width / 2, abs=1)
        film = Image.open(files["gif"])
        assert film.n_frames >= len(sheet["steps"])
        opening = film.convert("RGB")
        film.seek(film.n_frames - 1)
        assert ImageChops.difference(opening, film.convert("RGB")).getbbox()
        assert all(path.stat().st_size > 100 for path in files.values())


@pytest.mark.parametrize(("paper", "name"), [("a4", "(A4)"), ("letter", "(letter)")])
def test_pages_have_the_papers_size(workings, tmp_path, paper, name):
    workings("lesson", "backprop", "--paper", paper, "-o", "sheet.pdf")
    assert name in poppler("pdfinfo", tmp_path / "sheet.pdf")


def test_every_medium_shows_the_formulas_and_the_diagram(workings, tmp_path):
    """Each is compared with the same lesson without formulas, or is searched for them."""
    lesson = json.loads((ROOT / "lessons/backprop.json").read_text())
    for step in lesson["steps"]:
        step["formulas"] = []
    (tmp_path / "bare.json").write_text(json.dumps(lesson))
    for name in ("backprop", "bare.json"):
        for kind in ("pdf", "gif", "xlsx"):
            workings("lesson", name, "-o", f"{name}.{kind}")

    printed = [
        poppler("pdftotext", tmp_path / f"{name}.pdf", "-") for name in ("backprop", "bare.json")
    ]
    assert [text.count("⊙") for text in printed] == [3, 1]  # a caption has one
    films = [
        Image.open(tmp_path / f"{name}.gif").convert("RGB") for name in ("backprop", "bare.json")
    ]
    assert ImageChops.difference(*films).getbbox()
    # The orange of a negative weight's edge is on no other part of this sheet.
    assert any(
        red > 190 and 70 < green < 130 and blue < 50
        for _, (red, green, blue) in films[0].getcolors()
    )
    tab = openpyxl.load_workbook(tmp_path / "backprop.xlsx").worksheets[0]
    texts = [cell.value for row in tab.iter_rows() for cell in row if isinstance(cell.value, str)]
    assert any("δˡ = φ′(zˡ) ⊙ (Wˡ⁺¹)ᵀδˡ⁺¹" in text for text in texts)
    with zipfile.ZipFile(tmp_path / "backprop.xlsx") as book:
        assert any(name.startswith("xl/media/") for name in book.namelist())


def test_an_animation_ends_on_the_finished_figure(workings, tmp_path):
    """The orange paths of the optimizers are as long as at the slider's last stop."""
    workings("lesson", "optimizers", "-o", "a.gif")
    film = Image.open(tmp_path / "a.gif")
    orange = []
    for frame in (film.n_frames - 3, film.n_frames - 1):
        film.seek(frame)
        colours = film.convert("RGB").getcolors(2**24)
        orange.append(sum(count for count, (red, _, blue) in colours if red > 190 and blue < 50))
    assert orange[1] == orange[0] > 500


def test_the_sources_and_the_lessons_use_every_formula_and_no_other():
    formulas = set(json.loads((ROOT / "lessons/reference/formulas.json").read_text()))
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.cpp"))
    lessons = "".join(path.read_text() for path in (ROOT / "lessons").glob("*.json"))
    assert set(re.findall(r'\beq\("(\w+)"\)', sources)) <= formulas
    assert {name for name in formulas if f'"{name}"' not in sources + lessons} == set()


def test_a_picture_is_printed_in_its_rows(workings, tmp_path):
    workings("lesson", "convolution", "-o", "sheet.pdf")
    printed = poppler("pdftotext", "-layout", tmp_path / "sheet.pdf", "-")
    assert len(re.findall(r"^ *0 +2 +0 +0 +0\b", printed, re.MULTILINE)) >= 3


def test_a_letter_that_no_font_has_is_noted(workings, tmp_path):
    lesson = json.loads((ROOT / "lessons/mlp.json").read_text()) | {"title": "\U0010fffd"}
    (tmp_path / "mine.json").write_text(json.dumps(lesson))
    assert "no installed font" in workings("lesson", "mine.json", "-o", "a.png")["notes"][0]


def test_pictures_have_the_players_colours():
    light = (ROOT / "web/page.css").read_text().partition("@media")[0]
    painted = (ROOT / "src/paint/colours.h").read_text().partition("of_series")[0]
    colours = set(re.findall("0x([0-9a-f]{6})", painted)) - {"ffffff"}
    assert colours
    assert colours <= set(re.findall("#([0-9a-f]{6})", light))


def test_the_site_leads_through_the_lessons_in_order(workings, tmp_path, browser):
    lessons = workings("lesson")["lessons"]
    page = browser.new_page()
    page.goto((tmp_path / workings("lesson", "--all", "-o", "site")["index"]).as_uri())
    links = page.locator("li a[href*='.html']")
    assert links.all_inner_texts() == [lesson["title"] for lesson in lessons]
    links.first.click()
    page.click("#language")
    page.click("#nextLesson")
    assert f"/{lessons[1]['name']}.html" in page.url
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    expect(page.locator("#onward")).to_be_hidden()
    page.keyboard.press("End")
    page.click("#onward")
    assert f"/{lessons[2]['name']}.html" in page.url
    page.click("#index")
    expect(links).to_have_count(len(lessons))
    page.close()
