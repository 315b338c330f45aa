import json
import random

import openpyxl
import pytest
from playwright.sync_api import expect

HABITS = ["exact", "round", "cut", "slip", "skip", "zero"]


def answer(page, grid, index, text):
    """Types into a cell, and gives its verdict."""
    cell = page.locator(f'[data-grid="{grid}"] .cell').nth(index)
    cell.locator(".answer").fill(text)
    cell.locator(".answer").press("Enter")
    return cell.get_attribute("data-verdict")


def test_cells_are_checked_as_they_are_typed(open_page):
    page = open_page("lesson", "backprop")
    page.click("#quiz")
    expect(page.locator('[data-grid="z1"] .answer').first).to_be_focused()
    page.keyboard.type("-")
    expect(page.locator('[data-verdict="wrong"]')).to_have_count(0)
    page.keyboard.type("1")
    expect(page.locator('[data-verdict="right"]')).to_have_count(1)
    assert answer(page, "z1", 1, "4") == "wrong"
    assert answer(page, "a1", 1, "4") == "follows"
    assert answer(page, "z2", 0, "1") == "follows"
    assert answer(page, "z2", 1, "9") == "wrong"
    expect(page.locator("#provenance")).to_contain_text("Marks: 3 of")
    page.click("#firstWrong")
    expect(page.locator('[data-grid="z1"] .answer').nth(1)).to_be_focused()
    assert answer(page, "z1", 1, "6/2") == "right"
    expect(page.locator('[data-grid="a1"] [data-verdict="wrong"]')).to_have_count(1)
    page.click("#quiz")
    expect(page.locator(".answer")).to_have_count(0)


def test_a_handout_opens_as_a_quiz_and_holds_no_answers(open_page):
    page = open_page("exercise", "mlp", "--practice")
    expect(page.locator("#quiz")).to_be_hidden()
    grids = json.loads(page.locator("#data").text_content())["grids"]
    asked = [cell for grid in grids for cell in grid["cells"] if "formula" in cell]
    assert page.locator(".answer").count() > 12
    assert {cell["value"] for cell in asked} == {None}


@pytest.mark.parametrize("name", ["backprop", "batch-norm", "moe", "optimizer", "svm-rbf", "tree"])
def test_the_quiz_and_the_command_mark_alike(open_page, workings, tmp_path, name):
    page = open_page("exercise", name, "--practice")
    workings("exercise", name, "-o", "blank.xlsx")
    chance = random.Random(name)
    verdicts = []
    for attempt in range(8):
        # A student who works on from their own numbers, with roundings, slips and gaps.
        habits = chance.choices(HABITS, [8, 4, 1, 1, 1, attempt], k=500)
        written, earned = page.evaluate(
            """(habits) => {
            const sheet = new Sheet(JSON.parse(byId("data").textContent));
            const answers = new Map();
            for (const cell of sheet.cells.filter((cell) => cell.formula !== undefined)) {
                const x = cell.value = sheet.evaluate(cell.formula);
                const habit = habits.pop();
                if (!isQuestion(cell) || cell.choices || habit === "skip" || !isFinite(x)) continue;
                const ways = { round: +x.toFixed(1), cut: Math.trunc(x), slip: x + 1, zero: 0 };
                cell.value = ways[habit] ?? x;
                answers.set(cell, cell.value);
            }
            const verdicts = markAnswers(sheet, answers);
            return [
                [...answers].map(([c, x]) => [c.grid.id, c.row, c.col, x, verdicts.get(c)]),
                weighSteps(sheet, answers, verdicts).earned,
            ];
        }""",
            habits,
        )
        book = openpyxl.load_workbook(tmp_path / "blank.xlsx")
        ids = [cell.value for cell in book["workings"]["B"]]
        for grid, row, col, value, _ in written:
            tab, area = next(book.defined_names[f"answers_{ids.index(grid) + 1}"].destinations)
            book[tab][area.split(":")[0]].offset(row, col).value = value
        book.save(tmp_path / f"{attempt}.xlsx")
        marks = workings("mark", f"{attempt}.xlsx")["sheets"][0]
        own = [verdict for *_, verdict in written]
        assert (marks["wrong"], marks["followed"]) == (own.count("wrong"), own.count("follows"))
        assert marks["marks"] == pytest.approx(earned, abs=0.006)
        verdicts += own
    assert set(verdicts) == {"right", "follows", "wrong"}
