import csv
import re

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


@pytest.mark.parametrize(
    "command",
    [
        ["train", "--cv=4", "--model=mlp"],
        ["compare", "--models=tree,logistic"],
        ["compare", "--candidates=--model tree; --model logistic; --model svm"],
        ["train", "--model=ensemble", "--models=tree,svm", "--holdout=0.3"],
    ],
)
def test_every_figure_agrees_with_the_headline(open_report, command):
    page = open_report(*command, PENGUINS, "--target=island")
    counts = np.array(
        [[int(n.replace("·", "0")) for n in row[1:]] for row in table_in(page, "Confusion")[1:]]
    )
    accuracy = f"{counts.trace() / counts.sum():.1%}"
    expect(page.locator("#summary")).to_contain_text(f"right {accuracy} of the time")
    expect(page.locator("main")).to_contain_text(f"accuracy {accuracy} on {counts.sum()} ")
    assert counts.sum() == 344 or "--holdout=0.3" in command
    epochs = re.findall(r"kept:? epoch (\d+)", page.locator("main").inner_text())
    assert len(set(epochs)) <= 1
    row, true, predicted, probability, _ = table_in(page, "Rows to look at")[1]
    assert PENGUINS.read_text().splitlines()[int(row)].split(",")[1] == true
    page.locator("#mistakes button").first.click()
    caption = page.frame_locator("#sheet").locator("#caption")
    expect(caption).to_contain_text(f"for island is '{predicted}'")
    shown = re.search(r"probability of (?:over )?([\d.]+)%", caption.inner_text())
    assert float(shown[1]) == pytest.approx(float(probability[:-1]), abs=0.6)


@pytest.mark.parametrize(
    "options", [["--model=logistic"], ["--model=boost", "--keep=customer_id,email"]]
)
def test_the_page_holds_no_identifier_or_free_text_and_says_what_it_holds(
    open_report, tmp_path, options
):
    random = np.random.default_rng(0)
    lines = ["customer_id,email,agent,phone,site,note,x,y"]
    for r in range(300):
        x, words = (
            random.normal(),
            " ".join(f"secret{chr(97 + k)}" for k in random.integers(0, 9, 6)),
        )
        y = "yes" if x + ("secreta" in words) + random.normal() > 0.5 else "no"
        people = f"secret{r}@example.org,secret{r % 9}@example.org,{random.integers(1e3) + 7654000}"
        lines.append(f"{7654000 + r},{people},secretsite,{words},{x:.3f},{y}")
    (tmp_path / "t.csv").write_text("\n".join(lines))
    page = open_report("train", "t.csv", *options)
    assert not re.search(r"secret|(?<![\d.])7654\d\d\d", (tmp_path / "0.html").read_text())
    listed = sorted(int(row[0]) for row in table_in(page, "Rows to look at")[1:])
    expect(page.locator("#summary")).to_contain_text(f"t.csv: {', '.join(map(str, listed))}.")
    page.locator("#mistakes button").first.click()
    expect(page.frame_locator("#sheet").locator("#stage")).to_contain_text("x = ")


def test_an_effect_shows_its_direction_under_the_columns_whole_name(open_report, tmp_path):
    name = "the number of days since the customer last opened one of our letters"
    rows = "".join(f"{r % 50},{r % 7},{100 - 2 * (r % 50) + r % 7}\n" for r in range(350))
    (tmp_path / "t.csv").write_text(f"{name},other,y\n{rows}")
    page = open_report("train", "t.csv", "--model=linear")
    expect(page.locator("#importance text").filter(has_text="customer")).to_have_text(name)
    expect(page.locator("#effects h3").first).to_have_text(name)
    dots = page.locator("#effects figure").first.locator("circle")
    across, down = np.array(
        dots.evaluate_all("all => all.map(c => [c.cx, c.cy].map(x => x.baseVal.value))")
    ).T
    assert np.corrcoef(across, down)[0, 1] > 0.999


def test_a_boundary_is_drawn_only_where_a_plane_is_faithful(open_report, tmp_path):
    page = open_report("train", PENGUINS, "--target=species", "--model=logistic")
    expect(page.locator("#boundary figcaption")).to_contain_text(re.compile(r"least (9\d|100)%"))
    x = np.random.default_rng(0).normal(size=(600, 5))
    np.savetxt(tmp_path / "t.csv", np.c_[x, (x**2).sum(1) > 4.4], "%g", ",")
    page = open_report("train", "t.csv", "--model=svm")
    expect(page.locator("#effects")).to_be_visible()
    expect(page.locator("#boundary")).to_have_count(0)


def test_an_edit_puts_the_contributions_out_of_date(open_page, workings):
    workings("train", PENGUINS.with_name("iris.csv"), "--model=logistic", "-o", "m")
    page = open_page("explain", "m", PENGUINS.with_name("iris.csv"), "--row=1")
    cells = page.locator('[data-grid="contributions"] span')
    before = cells.all_inner_texts()
    page.click("#edit")
    page.locator("#stage input").first.fill("6")
    expect(cells).to_have_text(["?"] * 4)
    page.click("#reset")
    expect(cells).to_have_text(before)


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
        ["--target=sex", "--model=transformer", "--epochs=3"],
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
