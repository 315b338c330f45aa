import csv

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn import metrics

from conftest import PENGUINS


@pytest.fixture
def open_report(open_page):
    return lambda *command, **options: open_page(*command, flag="--report", **options)


def table_in(page, title):
    rows = page.locator("figure", has_text=title).first.locator("tr").all()
    return [row.locator("th, td").all_inner_texts() for row in rows]


def test_the_figures_equal_scikit_learns(open_report, workings, tmp_path):
    header, *lines = PENGUINS.read_text().splitlines()
    for name, start in (("train", 0), ("test", 1)):
        (tmp_path / name).write_text("\n".join([header, *lines[start::2]]))
    page = open_report("train", "train", "--test=test", "--target=island", "--epochs=9", "-o", "m")
    truth = [row["island"] for row in csv.DictReader([header, *lines[1::2]])]
    ours = workings("predict", "m", "test", "--proba")
    counts = [
        [int(n.replace("·", "0")) for n in row[1:]] for row in table_in(page, "Confusion")[1:]
    ]
    assert counts == metrics.confusion_matrix(truth, ours["predictions"]).tolist()
    wanted = metrics.precision_recall_fscore_support(truth, ours["predictions"])
    precision, recall, f1, rows = wanted
    auc = metrics.roc_auc_score(truth, ours["probabilities"], multi_class="ovr", average=None)
    shown = [
        [float(n.rstrip("%")) for n in row[1:]] for row in table_in(page, "Class by class")[1:]
    ]
    np.testing.assert_allclose(
        np.divide(shown, [1, 100, 100, 100, 1]).T, [rows, recall, precision, f1, auc], atol=6e-4
    )


def test_the_slider_goes_through_the_epochs(open_report):
    page = open_report("train", PENGUINS, "--target=species", "--epochs=20")
    picture = page.locator("#boundary canvas")
    expect(page.locator("output")).to_have_text("kept: epoch 20")
    last = picture.evaluate("canvas => canvas.toDataURL()")
    page.locator("input").press("Home")
    expect(page.locator("output")).to_have_text("epoch 0")
    assert picture.evaluate("canvas => canvas.toDataURL()") != last
    page.click("#language")
    expect(page.locator("output")).to_have_text("第 0 轮")


def test_a_mistake_opens_its_worksheet(open_report):
    page = open_report("compare", PENGUINS, "--target=sex", "--models=logistic,svm")
    row, _, predicted, *_ = table_in(page, "Rows to look at")[2]
    page.locator("#mistakes button").nth(1).click()
    sheet = page.frame_locator("#sheet")
    expect(sheet.locator("#summary")).to_contain_text(f"Row {row} of penguins.csv")
    sheet.locator("#list button").last.click()
    expect(sheet.locator('[data-grid="prediction"]')).to_have_text(predicted)
    page.click("#close")
    expect(page.locator("#sheet")).to_be_hidden()


def test_a_diagnosis_heads_the_page(open_report):
    deep = ["--hidden=8x15", "--activation=sigmoid", "--epochs=2"]
    page = open_report("train", PENGUINS, "--target=species", *deep, "--lang=zh")
    expect(page.locator(".warning").first).to_contain_text("梯度消失")


def test_names_that_look_like_markup_stay_text(open_report, tmp_path):
    rows = "".join(f"{i % 7},$&/* data */{i % 2},<img src=x>{i % 3}\n" for i in range(40))
    (tmp_path / "t.csv").write_text("</script><b>,<!--<script>,y\n" + rows)
    page = open_report("train", "t.csv", "--model=logistic")
    expect(page.locator("#importance")).to_contain_text("</script><b>")
    expect(page.locator("#scores")).to_contain_text("<img src=x>2")
    expect(page.locator("img, b")).to_have_count(0)
    page.locator("#mistakes button").first.click()
    expect(page.frame_locator("#sheet").locator("#stage")).to_contain_text("$&/* data */")


@pytest.mark.parametrize("width", [1400, 400])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_everything_stays_inside_its_figure(open_report, width, language):
    for options in (
        ["--target=species", "--model=moe", "--search=top-k=1,2", "--epochs=3"],
        ["--target=body_mass_g", "--model=kan"],
        ["--target=sex", "--model=svm"],
    ):
        page = open_report("train", PENGUINS, *options, "--lang", language, width=width)
        expect(page.locator("#inside figure").first).to_be_visible()
        faults = page.evaluate("""() => [...document.querySelectorAll("figure, figure svg *")]
            .filter((part) => {
                const own = part.getBoundingClientRect();
                const room = part.parentElement.closest("figure, main").getBoundingClientRect();
                return own.width > 0 && (own.left < room.left || own.right > room.right ||
                                         own.top < room.top || own.bottom > room.bottom);
            }).map((part) => part.outerHTML.slice(0, 80))""")
        assert faults == [], options
        assert page.evaluate("document.documentElement.scrollWidth") <= width
