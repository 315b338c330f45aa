"""What a teacher points at and moves in a lesson's page."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from conftest import PENGUINS, ROOT


def test_a_step_shows_its_formula_and_defines_its_terms(open_page):
    page = open_page("lesson", "backprop", link="#step=6")
    expect(page.locator("#formulas math").first).to_contain_text("⊙")
    assert page.locator("#formulas math").first.bounding_box()["width"] > 150
    page.locator("dfn", has_text="derivative").hover()
    expect(page.locator("#definition")).to_be_visible()
    english = page.locator("#definition").inner_text()
    page.click("#language")
    page.locator("dfn", has_text="导数").hover()
    expect(page.locator("#definition")).to_contain_text("导数")
    assert english.startswith("derivative ")


def test_a_weight_and_its_edge_light_each_other(open_page):
    page = open_page("lesson", "mlp", link="#step=8")
    weights = page.locator('[data-grid="W2"] .cell')
    lit = page.locator(".lit > .edge")
    places = set()
    for weight in weights.all():
        weight.hover()
        expect(lit).to_have_count(1)
        places.add(lit.get_attribute("points"))
        assert ("negative" in lit.get_attribute("class")) == weight.inner_text().startswith("−")
    assert len(places) == 8
    page.locator(".linked:has(.edge) .reach").first.dispatch_event("pointermove")
    expect(page.locator('[data-grid="W1"] .cell').first).to_contain_class("current")


def test_explain_draws_a_kans_curves_on_its_edges(open_page, workings):
    options = ["--model=kan", "--hidden=2", "--epochs=2", "--drop=island,sex,year"]
    workings("train", PENGUINS, "--target=species", *options, "-o", "m")
    page = open_page("explain", "m", PENGUINS, "--row=1")
    diagram = page.locator(".plot:has(.nodes)").first
    expect(diagram.locator(".nodes")).to_have_count(4 + 2 + 3)
    expect(diagram.locator(".panel")).to_have_count(4 * 2 + 2 * 3)


def test_the_window_slides_by_its_stride(open_page):
    page = open_page("lesson", "convolution", link="#step=7")
    pixel = page.locator('[data-grid="opening2_x"] .cell').first.bounding_box()["width"]
    places = []
    for cell in page.locator('[data-grid="opening2_z1"] .cell').all()[:3]:
        cell.hover()
        places.append(page.locator('[data-grid="opening2_x"] .window').bounding_box()["x"])
    assert np.diff(places) == pytest.approx(2 * pixel, rel=0.06)


def test_a_slider_shows_models_that_score_as_scikit_learns_do(open_page):
    figure = json.loads((ROOT / "lessons/svm-rbf.json").read_text())["parts"][0]
    *columns, y = np.array([line.split(",") for line in figure["data"][1:]]).T
    x = np.array(columns, dtype=float).T
    section = open_page("lesson", "svm-rbf").locator("section", has_text=figure["title"]["en"])
    boundaries = set()
    for stop, gamma in enumerate(figure["slider"]["values"]):
        section.locator("input").fill(str(stop))
        expect(section.locator("output")).to_have_text(f"γ = {gamma}")
        peer = make_pipeline(StandardScaler(), SVC(C=10, gamma=float(gamma))).fit(x, y)
        title = section.locator(".title").first.inner_text()
        assert int(title.split()[-1][:-1]) == pytest.approx(100 * peer.score(x, y), abs=0.51)
        boundaries.add(section.locator("polyline.line").first.get_attribute("points"))
    assert len(boundaries) == len(figure["slider"]["values"])


def test_playing_waits_for_the_reader_and_then_draws_a_path_step_by_step(open_page):
    page = open_page("lesson", "optimizers", link="#step=6")
    page.clock.install(time=0)
    page.clock.pause_at(1)
    stop = page.locator("section", has_text="A saddle point").locator("input")
    page.click("#play")
    while "saddle" not in page.locator("#heading").inner_text():
        page.clock.run_for(500)
    words = len(page.locator("#caption").inner_text().split())
    page.clock.run_for(250 * words)
    expect(stop).to_have_value("0")
    page.clock.run_for(50 * words + 2500)
    assert 0 < int(stop.input_value()) < 40


def test_every_try_it_makes_its_change_and_leaves_no_cell_unknown(open_page):
    tried = 0
    for path in (ROOT / "lessons").glob("*.json"):
        lesson = json.loads(path.read_text())
        if "try" not in lesson:
            continue
        page = open_page("lesson", path.stem)
        page.keyboard.press("End")
        page.keyboard.press("ArrowLeft")
        before = page.locator("#stage .cell > span").all_text_contents()
        page.click("#tryIt")
        after = page.locator("#stage .cell > span").all_text_contents()
        changed = page.locator(".grid:not(.echo) > .cell.tried.edited")
        expect(changed).to_have_count(len(lesson["try"]["set"]))
        assert sum(map(str.__ne__, before, after)) > len(lesson["try"]["set"]), path.stem
        assert "?" not in after, path.stem
        page.keyboard.press("ArrowRight")
        assert page.locator("#stage .cell > span").all_text_contents() == before
        page.close()
        tried += 1
    assert tried >= 30


def test_a_lesson_opens_with_its_first_step_worked_out(open_page):
    page = open_page("lesson", "linear-regression")
    expect(page.locator('[data-grid="y_hat"] .cell:not(.empty)')).to_have_count(4)
    expect(page.locator('[data-grid="loss"] .empty')).to_have_count(4)


def test_an_operand_from_another_section_is_lit_where_it_is_repeated(open_page):
    page = open_page("lesson", "kmeans", link="#step=5")
    lit = page.locator("section:has(.cell.current) .echo .operand")
    assert lit.all_inner_texts() == ["1", "1", "4", "6", "8", "10"]


def test_a_term_is_not_linked_inside_a_longer_one(open_page):
    page = open_page("lesson", "svm-linear", "--lang", "zh")
    page.keyboard.press("End")
    assert page.locator("dfn").all_inner_texts() == ["支持向量机", "核函数"]


def test_the_edges_of_a_kan_are_the_sums_of_their_drawn_b_splines(open_page):
    plot = open_page("lesson", "mlp-vs-kan").locator(".plot:has(.contour)").last

    def points(line):
        return dict(tuple(map(float, at.split(","))) for at in line.get_attribute("points").split())

    bells = [points(bell) for bell in plot.locator(".contour").all()]
    (zero,) = set(bells[2].values())  # its coefficient is 0
    for x, y in points(plot.locator(".line")).items():
        assert sum(bell.get(x, zero) - zero for bell in bells) == pytest.approx(y - zero, abs=1e-3)


def test_a_phone_shows_the_summary_and_the_result_of_a_try_it(open_page):
    page = open_page("lesson", "loss-functions", width=390, height=844)
    expect(page.locator("#stage .summary")).to_be_in_viewport(ratio=1)
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#stage .summary")).to_be_hidden()
    page.click("#tryIt")
    loss = page.locator('[data-grid="part4_loss"] .cell').first
    expect(loss).to_have_text("6.0025")
    expect(loss).to_be_in_viewport(ratio=1)


def test_edit_mode_marks_the_cells_that_can_be_edited(open_page):
    page = open_page("lesson", "mlp")
    page.click("#edit")
    expect(page.locator('[data-grid="z1"] .cell').first).to_have_css("background-image", "none")
    expect(page.locator('[data-grid="W1"] .cell').first).not_to_have_css("background-image", "none")
