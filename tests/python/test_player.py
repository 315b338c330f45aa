import json

import pytest
from playwright.sync_api import expect

from conftest import PENGUINS, ROOT


def cells(page, grid):
    return page.locator(f'[data-grid="{grid}"] .cell')


def shown(page, grid):
    texts = cells(page, grid).locator("span").all_text_contents()
    return [float(text.replace("−", "-")) for text in texts]


def engine(sheet, grid):
    rows = next(found["values"] for found in sheet["grids"] if found["id"] == grid)
    return pytest.approx([value for row in rows for value in row], rel=1e-3, abs=6e-5)


def choose_step(page, number):
    if page.locator("nav").is_hidden():
        page.click("#counter")
    page.click(f"#list li:nth-child({number}) button")


def test_steps_by_button_key_list_and_link(open_page):
    page = open_page("lesson", "backprop", link="#step=7")
    expect(page.locator("#counter")).to_have_text("7 / 13")
    assert shown(page, "dW2") == [0, 3, 5, 3, 0, -3, -5, -3]
    expect(page.locator('[data-grid="da1"] .empty')).to_have_count(4)
    page.click("#next")
    expect(page.locator('[data-grid="da1"] .empty')).to_have_count(0)
    page.keyboard.press("ArrowUp")
    expect(page.locator('[data-grid="da1"] .empty')).to_have_count(1)
    expect(page.locator("#arithmetic")).to_have_text("∂L/∂a₁[3] = 1 × 1 + (−1) × (−1) = 2")
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith("#step=7")
    choose_step(page, 2)
    expect(page.locator("#heading")).to_have_text("2. The loss and the chain rule")


def test_playing_fills_cells_one_by_one_and_pauses(open_page):
    page = open_page("lesson", "backprop")
    page.clock.install(time=0)
    page.clock.pause_at(1)
    filled = page.locator(".computed.cell:not(.empty)")
    page.keyboard.press(" ")
    page.clock.run_for(500)
    expect(filled).to_have_count(1)
    expect(page.locator(".operand")).to_have_count(8)
    page.click("#play")
    page.clock.run_for(10_000)
    expect(filled).to_have_count(1)
    page.select_option("#speed", "4")
    page.click("#play")
    page.clock.run_for(120_000)
    expect(page.locator(".empty")).to_have_count(0)
    expect(page.locator("#play")).to_have_text("Play")


def test_pointing_shows_where_a_cell_came_from(open_page):
    page = open_page("lesson", "backprop", link="#step=7")
    cells(page, "dW2").nth(6).hover()
    expect(page.locator("#arithmetic")).to_have_text("∂L/∂W₂[2,3] = −1 × 5 = −5")
    expect(page.locator("#provenance")).to_contain_text("δ₂[2] × a₁[3]")
    assert page.locator(".operand").all_inner_texts() == ["5", "−1"]
    cells(page, "y_hat").first.hover()
    expect(page.locator("#provenance")).to_contain_text("0.495462")
    cells(page, "dz1").first.hover()
    expect(page.locator("#arithmetic")).to_have_text("δ₁[1] = ?")


def test_a_jump_and_the_terminal_pick_a_telling_example(open_page, workings, tmp_path):
    page = open_page("lesson", "backprop", link="#step=11")
    expect(page.locator("#arithmetic")).to_have_text("W₃′[2,2] = 2 − 0.01 × (−2) = 2.02")
    choose_step(page, 9)
    expect(page.locator("#arithmetic")).to_have_text("δ₁[1] = 1 × 0 = 0, since z₁[1] = −1 ≤ 0")
    choose_step(page, 2)
    expect(page.locator("#arithmetic")).to_contain_text("loss L = −ln(")
    workings("lesson", "backprop", "-o", "sheet.txt")
    lines = (tmp_path / "sheet.txt").read_text().splitlines()
    examples = [line for line in lines if "For example" in line]
    assert len(examples) == 6
    assert [line for line in examples if " 0 " in line] == []


def test_the_updates_of_all_layers_line_up(open_page):
    page = open_page("lesson", "backprop", link="#step=11")

    def box(grid):
        return page.locator(f'[data-grid="{grid}"]').bounding_box()

    for pattern in ("W{}_old", "dW{}_echo", "W{}_new"):
        grids = [pattern.format(layer) for layer in (1, 2, 3)]
        assert len({box(grid)["x"] for grid in grids}) == 1
        for grid in grids:
            edge = box(grid)["x"] + box(grid)["width"]
            assert box(grid.replace("W", "b"))["x"] == pytest.approx(edge, abs=2)


def test_an_svms_bias_stays_beside_its_weights(open_page, workings):
    workings("train", PENGUINS, "--target=sex", "--model=svm", "-o", "m")
    page = open_page("explain", "m", PENGUINS, "--row=1")
    weights, bias = (page.locator(f'[data-grid="{g}"]').bounding_box() for g in ("signed", "b"))
    assert bias["x"] == pytest.approx(weights["x"] + weights["width"], abs=2)


def test_only_the_branch_taken_is_lit_and_holes_are_not_printed(open_page, workings, tmp_path):
    workings("train", PENGUINS, "--target=body_mass_g", "--hidden=2", "--epochs=1", "-o", "m")
    command = ["explain", "m", "--input=Adelie,Dream,40.5,,190,male,2008", "--label=4000"]
    page = open_page(*command, link="#step=2")
    expect(page.locator("#arithmetic")).to_contain_text("since the cell is missing")
    cells(page, "filled").first.hover()
    assert page.locator(".operand").all_inner_texts() == ["40.5"]
    workings(*command, "-o", "sheet.txt")
    text = (tmp_path / "sheet.txt").read_text()
    assert "\n\n\n" not in text
    assert "sex = male\n" not in text
    assert "label's z-score" in " ".join(text.split())


def test_keys_work_after_choosing_a_speed_and_playing_spares_the_history(open_page):
    page = open_page("lesson", "backprop")
    page.focus("#speed")
    page.dispatch_event("#speed", "pointerdown")
    page.select_option("#speed", "4")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#counter")).to_have_text("2 / 13")
    page.evaluate("() => { history.replaceState = () => console.log('same step'); }")
    page.keyboard.press("ArrowUp")


def test_switching_language_moves_no_cell(open_page):
    page = open_page("lesson", "mlp", "--lang", "zh")
    expect(page.locator("h1")).to_have_text("多层感知机")
    before = cells(page, "z3").first.bounding_box()
    page.click("#language")
    expect(page.locator("h1")).to_have_text("The multilayer perceptron")
    expect(page.locator("html")).to_have_attribute("lang", "en")
    assert cells(page, "z3").first.bounding_box() == before


def test_an_edit_that_flips_a_relu_gives_what_the_engine_gives(open_page, workings, tmp_path):
    model = json.loads((ROOT / "lessons/backprop.json").read_text())["model"]
    (tmp_path / "m.json").write_text(json.dumps(model))
    page = open_page("explain", "m.json", "--input=2,1,3", "--label=1")
    page.click("#edit")
    assert shown(page, "a1")[0] == 0
    field = cells(page, "x").first.locator("input")
    field.fill("4.5")
    field.fill("oops")
    wanted = workings("explain", "m.json", "--input=4.5,1,3", "--label=1")
    assert shown(page, "a1")[0] == 1.5
    for grid in ("z2", "y_hat", "loss", "dz1", "dW1", "W1_new", "b3_new"):
        assert shown(page, grid) == engine(wanted, grid), grid
    page.click("#reset")
    assert shown(page, "z1") == [-1, 3, 5, 3]


@pytest.mark.parametrize("activation", ["gelu", "selu", "softplus", "swish", "tanh"])
def test_editing_raw_cells_gives_what_the_engine_gives(open_page, workings, activation):
    options = ["--hidden=3", f"--activation={activation}", "--epochs=5"]
    workings("train", PENGUINS, "--target=species", *options, "-o", "m")
    update = ["--optimizer=adam", "--l1=0.5", "--l2=0.1"]
    page = open_page("explain", "m", PENGUINS, "--row=1", "--backprop", *update)
    page.click("#edit")
    cells(page, "raw").first.locator("select").select_option("Dream")
    cells(page, "raw").nth(1).locator("input").fill("")
    cells(page, "label").locator("select").select_option("Gentoo")
    row = "--input=Dream,,18.7,181,3750,male,2007"
    wanted = workings("explain", "m", row, "--label=Gentoo", *update)
    for grid in ("x", "a1", "y_hat", "dW1", "W1_new"):
        assert shown(page, grid) == engine(wanted, grid), grid


def test_the_page_and_the_terminal_spell_alike(open_page, workings, tmp_path):
    options = ["--hidden=3,20", "--activation=gelu", "--epochs=40"]
    workings("train", PENGUINS, "--target=species", *options, "-o", "m")
    command = ["explain", "m", PENGUINS, "--row=4", "--backprop", "--optimizer=adam", "--l1=1"]
    workings(*command, "-o", "sheet.txt")
    lines = open_page(*command).evaluate("""() => {
        const sheet = new Sheet(JSON.parse(byId("data").textContent));
        const inColumns = sheet.turns.filter((cell) => cell.formula && cell.grid.cols.total === 1);
        return inColumns.map((cell) => plainText(arithmetic(sheet, cell)));
    }""")
    text = (tmp_path / "sheet.txt").read_text()
    assert len(lines) > 100
    assert [line for line in lines if line + "\n" not in text] == []


def test_an_edit_reroutes_a_tree(open_page):
    page = open_page("lesson", "tree")
    page.click("#edit")
    field = cells(page, "x").first.locator("input")
    field.fill("1")
    expect(cells(page, "prediction")).to_have_text("walk")
    field.fill("7")
    expect(cells(page, "answer1")).to_have_text("no")
    expect(cells(page, "answer2")).to_have_text("–")
    expect(cells(page, "prediction")).to_have_text("bus")


@pytest.mark.parametrize("row", ["-2,1", "1,-3", "-1,-2"])
def test_an_edit_reroutes_a_gate(open_page, workings, tmp_path, row):
    model = json.loads((ROOT / "lessons/moe.json").read_text())["model"]
    (tmp_path / "m.json").write_text(json.dumps(model))
    page = open_page("lesson", "moe")
    page.click("#edit")
    for cell, value in zip(cells(page, "x").all(), row.split(","), strict=True):
        cell.locator("input").fill(value)
    assert shown(page, "y_hat") == engine(workings("explain", "m.json", f"--input={row}"), "y_hat")


def test_the_page_and_the_terminal_spell_a_path_alike(open_page, workings, tmp_path):
    workings("train", PENGUINS, "--target=body_mass_g", "--model=forest", "--trees=5", "-o", "m")
    command = ["explain", "m", PENGUINS, "--row=9"]
    workings(*command, "-o", "sheet.txt")
    lines = open_page(*command).evaluate("""() => {
        const sheet = new Sheet(JSON.parse(byId("data").textContent));
        const answers = sheet.turns.filter((cell) => cell.grid.id.startsWith("answer"));
        return answers.map((cell) => plainText(arithmetic(sheet, cell)));
    }""")
    text = (tmp_path / "sheet.txt").read_text()
    assert all(any(sign in line for line in lines) for sign in "≤∈")
    assert [line for line in lines if line + "\n" not in text] == []


def test_a_windowed_sheet_says_that_it_is_read_only(open_page, workings):
    workings("train", PENGUINS, "--target=species", "--epochs=1", "-o", "m")
    page = open_page("explain", "m", PENGUINS, "--step=3")
    expect(page.locator("#edit")).to_be_hidden()
    expect(page.locator("#readOnly")).to_be_visible()


def test_names_that_look_like_markup_stay_text(open_page, workings, tmp_path):
    rows = "".join(f"{i % 3},<!--<script>{i % 2},<img src=x>{i % 2}\n" for i in range(12))
    (tmp_path / "t.csv").write_text("</script><b>,/* scripts */ {0},y\n" + rows)
    workings("train", "t.csv", "--hidden=2", "--epochs=1", "-o", "m")
    page = open_page("explain", "m", "t.csv", "--row=1")
    page.click("#edit")
    cells(page, "x").first.hover()
    expect(page.locator("#provenance")).to_contain_text("</script><b>")
    expect(page.locator("#stage")).to_contain_text("/* scripts */ {0} = <!--<script>0")
    expect(page.locator("#summary")).to_contain_text("<img src=x>0")
    expect(page.locator("img, b:not(#heading)")).to_have_count(0)


@pytest.mark.parametrize("width", [1366, 390])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_words_are_cut_and_the_cells_in_hand_are_in_view(open_page, workings, width, language):
    workings("train", PENGUINS, "--target=species", "--epochs=1", "-o", "m")
    lessons = [("lesson", lesson["name"]) for lesson in workings("lesson")["lessons"]]
    explained = [("explain", "m", PENGUINS, option) for option in ("--step=3", "--row=4")]
    workings("train", PENGUINS, "--target=species", "--model=svm", "-o", "svm")
    explained += [("explain", "svm", PENGUINS, option) for option in ("--step=3", "--row=4")]
    faults = []
    for command in lessons + explained:
        page = open_page(*command, "--lang", language, width=width, height=768)
        script = """(isLesson) => {
            const all = (selector) => [...document.querySelectorAll(selector)];
            const words = ".symbol, .sign, .name, .label, .code, .prose";
            const faults = all(`html, header, .cell > span, ${words}`)
                .filter((element) => element.scrollWidth > element.clientWidth + 1)
                .map((element) => element.textContent.slice(0, 40));
            for (const button of all("#list button")) {
                button.click();
                const stage = byId("stage").getBoundingClientRect();
                const [current] = all(".cell.current");
                const section = current?.closest("section");
                // A lone number, such as the learning rate, may lie too far off; the footer has it.
                const operands = all(".cell.operand:not(:only-child)")
                    .filter((own) => section?.contains(own));
                for (const cell of current ? [current, ...(isLesson ? operands : [])] : []) {
                    const box = cell.getBoundingClientRect();
                    const outside = box.left < stage.left - 1 || box.right > stage.right + 1 ||
                                    box.top < stage.top - 1 || box.bottom > stage.bottom + 1;
                    if (outside) faults.push(button.textContent + ": " + cell.textContent);
                    const scale = box.height / cell.offsetHeight;
                    const digits = scale * parseFloat(getComputedStyle(cell).fontSize);
                    if (isLesson && innerWidth > 1000 && digits < 12)
                        faults.push(button.textContent + ": digits of " + digits);
                }
                if (all("footer, footer > *").some((p) => p.scrollHeight > p.clientHeight + 1))
                    faults.push(button.textContent + ": footer");
            }
            return faults;
        }"""
        faults += [(command, fault) for fault in page.evaluate(script, command in lessons)]
        page.close()
    assert faults == []


def test_an_ensemble_opens_each_member_and_comes_back(open_page, workings):
    candidates = "--candidates=--model linear; --model forest --trees 5"
    workings("compare", PENGUINS, "--target=body_mass_g", candidates, "-o", "m")
    command = ["explain", "m", PENGUINS, "--row=1"]
    sheet = workings(*command)
    page = open_page(*command)
    expect(page.locator("#parts button")).to_have_count(2)
    for number, part in enumerate(sheet["parts"]):
        page.locator("#parts button").nth(number).click()
        expect(page.locator("#list li")).to_have_count(len(part["steps"]))
        page.keyboard.press("End")
        assert shown(page, "y_hat") == engine(part, "y_hat")
        page.click("#whole")
    page.keyboard.press("End")
    assert shown(page, "weights") == engine(sheet, "weights")
