"""Homework that is done in a browser, handed in and marked."""

import json
import os

import pytest
from playwright.sync_api import expect


@pytest.fixture
def key(workings, tmp_path):
    """The values of the backpropagation exercise, by grid."""
    sheet = json.loads(
        (tmp_path / workings("exercise", "backprop", "-o", "a.json")["key"]).read_text()
    )
    return {
        grid["id"]: [value for row in grid["values"] for value in row] for grid in sheet["grids"]
    }


def fill_in(page, values):
    for grid, numbers in values.items():
        fields = page.locator(f'[data-grid="{grid}"] .answer').all()
        for field, number in zip(fields, numbers, strict=bool(fields)):
            field.fill(f"{number + 0:.4g}")


def with_the_wrong_sign(key):
    return {
        grid: [-x for x in values] if grid.startswith("d") else values
        for grid, values in key.items()
    }


def hand_in(page, folder):
    with page.expect_download() as download:
        page.click("#handIn")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_homework_survives_a_reload_and_is_handed_in_and_marked(open_page, workings, tmp_path, key):
    page = open_page("exercise", "backprop")
    fill_in(page, key)
    page.click("#handIn")
    expect(page.locator("#student:invalid")).to_have_count(1)
    page.fill("#student", "<b>学生甲")
    typed = page.locator(".answer").evaluate_all("fields => fields.map((field) => field.value)")
    assert "" not in typed
    page.reload()
    assert (
        page.locator(".answer").evaluate_all("fields => fields.map((field) => field.value)")
        == typed
    )
    hand_in(page, tmp_path / "in")

    fill_in(page, with_the_wrong_sign(key))
    page.fill("#student", "Student B")
    hand_in(page, tmp_path / "in")
    (tmp_path / "roster.txt").write_text("<b>学生甲\nStudent B\nStudent C\n")
    report = workings("mark", "in", "--roster=roster.txt", "--return=back", "--format=html")
    sheets = {sheet["student"]: sheet for sheet in report["sheets"]}
    assert sheets["<b>学生甲"]["percent"] == 100
    assert sheets["Student B"]["misconceptions"] == ["error_sign"]
    assert sheets["Student B"]["percent"] < 75
    assert report["missing"] == ["Student C"]
    assert [found["id"] for found in report["summary"][0]["misconceptions"]] == ["error_sign"]
    assert "wrong sign" in (tmp_path / "back/Student B.backprop.marked.html").read_text()


def test_two_tabs_share_their_answers_and_the_next_student_can_clear_them(open_page):
    first = open_page("exercise", "mlp")
    second = first.context.new_page()
    second.goto(first.url)
    first.locator(".answer").first.fill("7")
    expect(second.locator(".answer").first).to_have_value("7")
    second.locator(".answer").nth(1).fill("8")
    expect(first.locator(".answer").nth(1)).to_have_value("8")
    first.reload()
    expect(first.locator(".answer").first).to_have_value("7")
    first.on("dialog", lambda question: question.accept())
    first.click("#startAgain")
    first.reload()
    expect(first.locator(".answer").first).to_have_value("")


def test_only_a_students_newest_copy_is_summarized(open_page, workings, tmp_path, key):
    page = open_page("exercise", "backprop")
    page.fill("#student", "李娜")
    older = hand_in(page, tmp_path / "in").rename(tmp_path / "in/hw.json")
    os.utime(older, (0, 0))
    fill_in(page, key)
    hand_in(page, tmp_path / "in").rename(tmp_path / "in/hw (1).json")
    (tmp_path / "roster.csv").write_text("学号,姓名\n001,张伟\n002,李娜\n")
    report = workings("mark", "in", "--roster=roster.csv")
    assert [sheet["percent"] for sheet in report["sheets"]] == [100, 0]
    assert (report["summary"][0]["sheets"], report["summary"][0]["mean_percent"]) == (1, 100)
    assert report["missing"] == ["001 张伟"]


def test_a_page_for_marks_looks_the_same_for_right_and_wrong_answers(open_page, key):
    page = open_page("exercise", "backprop")
    data = json.loads(page.locator("#data").text_content())
    asked = [cell for grid in data["grids"] for cell in grid["cells"] if cell["origin"] == "blank"]
    assert len(asked) >= page.locator(".answer").count() > 20
    # Without the formulas of its questions, the page cannot work the answers out either.
    assert page.evaluate("""() => new Sheet(pageData()).cells.filter(isQuestion)
        .every((cell) => Number.isNaN(cell.value))""")
    assert {cell["value"] for cell in asked} == {None}
    assert not data.get("misconceptions")
    looks = []
    for shift in (0, 100):
        fill_in(page, {"z1": [value + shift for value in key["z1"]]})
        page.keyboard.press("Enter")
        classes = page.locator(".cell").evaluate_all("cells => cells.map((cell) => cell.className)")
        looks.append((classes, page.locator("footer").inner_text()))
    assert looks[0] == looks[1]
    expect(page.locator("[data-verdict]")).to_have_count(0)


def test_a_page_for_practice_names_a_misconception(open_page, key):
    page = open_page("exercise", "backprop", "--practice")
    fill_in(page, with_the_wrong_sign(key))
    page.click("#firstWrong")
    expect(page.locator("footer")).to_contain_text("wrong sign")
