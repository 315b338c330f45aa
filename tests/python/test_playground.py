"""The playground, in a browser that has no network."""

import json
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from conftest import CHINESE, PENGUINS, ROOT

PATIENCE = 60_000  # in milliseconds
HOSTILE = ['<img src=x onerror="console.log(1)">', "</script><b>&amp;", '=1+1, "{0}"']


@pytest.fixture
def playground(open_page):
    def open_it(link="", **size):
        page = open_page("playground", link=link, **size)
        page.set_default_timeout(PATIENCE)
        page.wait_for_selector("body.ready")
        return page

    expect.set_options(timeout=PATIENCE)
    yield open_it
    expect.set_options(timeout=5000)


def open_sheet(page, opener):
    """The worksheet's frame, and the data that it shows."""
    opener()
    page.frame_locator("#viewed iframe").locator("#counter").wait_for()
    frame = page.locator("#viewed iframe").element_handle().content_frame()
    return frame, frame.evaluate("pageData()")


def grid_of(sheet, name):
    grid = next(grid for grid in sheet["grids"] if grid["id"] == name)
    return np.reshape([cell["value"] for cell in grid["cells"]], (len(grid["rows"]["shown"]), -1))


def saved(page, button, folder):
    with page.expect_download() as download:
        page.click(button)
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def drop(page, zone, path):
    make = """([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], name));
        return transfer;
    }"""
    transfer = page.evaluate_handle(make, [path.name, list(path.read_bytes())])
    expect(page.locator(f"{zone} input")).to_be_enabled()
    page.dispatch_event(zone, "drop", {"dataTransfer": transfer})


def type_options(page, line):
    page.click("#opening summary")
    page.fill("#opening .typed input", line)
    page.keyboard.press("Enter")


def compare(page, target, budget="10"):
    page.select_option("#target select >> nth=0", target)
    page.select_option("#budget select", budget)
    page.click("#compare")
    page.wait_for_selector("#report")


def test_spirals_are_learnt_and_the_paused_step_opens_as_a_checked_sheet(playground):
    page = playground("#data=spirals&seed=1")
    page.click("#play")
    expect(page.locator(".test small")).to_have_text(re.compile(r"(9[5-9]|100)\.\d%"))
    page.click("#play")
    frame, sheet = open_sheet(page, lambda: page.click(".byHand"))
    step = page.inner_text(".count").removeprefix("Step ").replace(",", "")
    assert frame.inner_text("#title") == f"Training step {step}"
    expect(page.locator("#viewerStatus")).to_contain_text("Checked")
    expect(page.locator("#viewerNotes")).to_be_hidden()  # it would say "could not be reproduced"

    x, w, b = (grid_of(sheet, name) for name in ("x", "W1", "b1"))
    assert grid_of(sheet, "a1") == pytest.approx(np.tanh(w @ x + b), abs=1e-5)
    updated = grid_of(sheet, "W1_new")
    assert not np.array_equal(updated, w)

    # The model on the screen is the one that this step left.
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    _, prediction = open_sheet(page, lambda: page.click(".plane"))
    assert np.array_equal(grid_of(prediction, "W1"), updated)


def test_the_next_step_starts_from_the_last_ones_weights(playground):
    page = playground("#model=mlp&hidden=3&optimizer=sgd")
    _, first = open_sheet(page, lambda: page.click(".byHand"))
    page.click("#trainOn")
    expect(page.frame_locator("iframe").locator("#title")).to_have_text("Training step 2")
    _, second = open_sheet(page, lambda: None)
    assert np.array_equal(grid_of(second, "W1"), grid_of(first, "W1_new"))


def test_every_model_trains_and_shows_a_step_and_a_prediction(playground):
    page = playground("#data=moons&noise=0.4")
    for model in page.evaluate("playgroundData().models.map(({name}) => name)"):
        page.select_option(".picker select", model)
        expect(page).to_have_url(re.compile(f"model={model}$"))
        page.click("#step")
        expect(page.locator(".count")).to_have_text(re.compile(" 2$"))
        for opener in (".byHand", ".plane"):
            open_sheet(page, lambda opener=opener: page.click(opener))
            expect(page.locator("#viewerStatus")).to_contain_text("Checked")
            page.click("#closeViewer")


def test_the_address_holds_two_models_and_drawn_points(playground, tmp_path):
    page = playground()
    page.click("#clear")
    expect(page.locator(".card .problem")).to_have_text("Add points of at least two classes.")
    page.focus(".plane")
    for key in ("ArrowLeft", "Enter", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    page.check("[value=draw2]")
    page.click(".plane", position={"x": 5, "y": 5})
    page.click("#secondModel")
    page.get_by_label("L2 regularization").select_option("0.01")
    page.get_by_label("γ").select_option("3")
    expect(page).to_have_url(re.compile("model=mlp&l2=0.01&model2=svm&model2.gamma=3&drawn="))
    expect(page.locator(".card.idle")).to_have_count(0)
    losses = page.locator(".training b").all_inner_texts()

    shared = playground("#" + page.url.split("#")[1])
    expect(shared.locator(".training b")).to_have_text(losses)
    points = pd.read_csv(saved(shared, "#savePoints", tmp_path))
    assert points.iloc[:2].to_numpy().tolist() == [[-0.1, 0, "A"], [-0.1, 0.1, "A"]]
    assert points.iloc[2].tolist() == [
        pytest.approx(-2.9, abs=0.1),
        pytest.approx(2.9, abs=0.1),
        "C",
    ]


def test_a_bad_address_gets_the_defaults(playground):
    page = playground("#data=<b>&points=1e9&model=none&hidden=9999&lr=-1&seed=x")
    assert page.url.endswith("#data=circles&model=mlp")


def test_the_course_links_to_settings_that_the_playground_has(browser, workings, tmp_path):
    page = browser.new_page()
    page.goto((tmp_path / workings("lesson", "--all", "-o", "site")["index"]).as_uri())
    expect(page.locator("#playground")).to_be_visible()
    page.goto((tmp_path / "site/xor.html").as_uri() + "?lang=zh")
    page.click("#playground")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator("#play")).to_have_text("播放")
    page.wait_for_selector("body.ready")

    links = {path.stem: json.loads(path.read_text()) for path in (ROOT / "lessons").glob("*.json")}
    assert [name for name in links if "playground" not in links[name]] == ["convolution"]
    for link in {lesson.get("playground", "tab=use") for lesson in links.values()} - {"tab=use"}:
        # The page writes the address again, without any setting that it does not know.
        page.evaluate("(link) => { location.hash = link + '&unread' }", link)
        expect(page).not_to_have_url(re.compile("unread"))
        assert dict(parse_qsl(page.url.split("#")[1])) == dict(parse_qsl(link))
        expect(page.locator(".card.idle")).to_have_count(0)
    page.close()


def test_a_table_gives_a_model_that_the_command_line_agrees_with(playground, workings, tmp_path):
    page = playground("#tab=use")
    drop(page, "#drop", PENGUINS)
    expect(page.locator("#columnList")).to_contain_text("32.1 to 59.6")
    page.select_option("#target select >> nth=0", "species")
    page.get_by_label("Use year as an input").uncheck()
    compare(page, "species")
    expect(page.locator("#winner")).to_contain_text(re.compile(r"accuracy (9[6-9]|100)"))

    page.click("#report")
    report = page.frame_locator("#viewed iframe")
    report.get_by_role("link", name="What it relies on").click()
    expect(report.locator("body")).to_contain_text("The model predicts species, from 6 columns")
    page.click("#closeViewer")
    frame, _ = open_sheet(page, lambda: page.click("#firstRows button >> nth=0"))
    expect(frame.locator("#stage")).to_contain_text("The prediction for species is 'Adelie'")
    page.click("#closeViewer")

    model = saved(page, "#saveModel", tmp_path)
    pd.read_csv(PENGUINS).drop(columns="species").to_excel(tmp_path / "new.xlsx", index=False)
    drop(page, "#dropNew", tmp_path / "new.xlsx")
    own = pd.read_csv(saved(page, "#savePredictions", tmp_path), encoding="utf-8-sig")
    native = workings("predict", model, PENGUINS, "--proba")
    assert own["prediction"].tolist() == native["predictions"]
    assert own[native["classes"]].to_numpy() == pytest.approx(
        np.array(native["probabilities"]), abs=1e-5
    )


def test_hostile_names_and_labels_stay_text(playground, tmp_path):
    random = np.random.default_rng(0)
    labels = random.choice(HOSTILE, 90)
    size = random.normal(size=90) + 4 * (labels == HOSTILE[0])
    columns = dict(zip(HOSTILE, [size, random.choice(HOSTILE, 90), labels], strict=True))
    path = tmp_path / "<i>.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    page = playground("#tab=use")
    drop(page, "#drop", path)
    expect(page.locator("#target option")).to_contain_text(HOSTILE)
    type_options(page, "--models logistic,tree")
    compare(page, HOSTILE[2])
    drop(page, "#dropNew", path)
    expect(page.locator("#predictedRows th")).to_contain_text(sorted(HOSTILE))
    predictions = pd.read_csv(saved(page, "#savePredictions", tmp_path))["prediction"]
    assert not predictions.str.startswith("=").any()
    for opener in ("#report", "#whyForm button"):
        page.click(opener)
        inner = page.frame_locator("#viewed iframe")
        expect(inner.locator("main")).to_contain_text("<img src=x")
        expect(inner.locator("img")).to_have_count(0)
        page.click("#closeViewer")
    expect(page.locator("img, i, td b, th b")).to_have_count(0)


def test_typed_options_keep_the_choices_and_stay_with_their_file(playground, tmp_path):
    path = tmp_path / "titled.csv"
    path.write_text("Penguins\nof the Antarctic\n" + PENGUINS.read_text())
    page = playground("#tab=use")
    drop(page, "#drop", path)
    page.select_option("#target select >> nth=0", "species")
    page.get_by_label("Use sex as an input").uncheck()
    type_options(page, "--drop island --models tree --skip 2")
    expect(page.locator("#plan")).to_contain_text("from 5 numeric and 0 categorical")
    expect(page.locator("#plan")).to_contain_text("species: 3 classes")
    page.click("#compare")
    page.wait_for_selector("#report")
    drop(page, "#dropNew", PENGUINS)
    expect(page.locator("#predicted")).to_contain_text("344")


def test_a_stopped_comparison_keeps_the_best_model_so_far(playground, workings, tmp_path):
    page = playground("#tab=use")
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1500, 6)).round(3), columns=list("abcdef"))
    table.assign(y=table.a * table.b + table.c).to_csv(tmp_path / "t.csv", index=False)
    page.set_input_files("#drop input", tmp_path / "t.csv")
    page.click("#compare")
    expect(page.locator("#progress")).to_have_attribute("value", re.compile(r"^0\.[2-9]"))
    page.click("#stop")
    expect(page.locator("#stopped")).to_be_visible()
    assert workings("eval", saved(page, "#saveModel", tmp_path), "t.csv")["metrics"]["r2"] > 0.3


def test_a_file_that_cannot_be_read_gets_its_remedy(playground, tmp_path):
    page = playground("#tab=use")
    problem = page.locator("#opening .problem")
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(150_000_000)
    page.set_input_files("#drop input", tmp_path / "huge.csv")
    expect(problem).to_contain_text("is 150 MB, and a browser can take 100 MB")
    expect(problem).to_contain_text("workings compare")

    (tmp_path / "表.csv").write_text("身高,类别\n" + "1,甲\n2,乙\n" * 9, encoding="gbk")
    page.set_input_files("#drop input", tmp_path / "表.csv")
    expect(problem).to_contain_text("this is not UTF-8 text")
    page.select_option("#opening select", "GBK")
    expect(page.locator("#plan")).to_contain_text("类别: 2 classes")


def test_the_policy_lets_nothing_leave_the_page_or_its_worker(browser, workings, tmp_path):
    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_error(404)

    workings("playground", "-o", "p.html")
    page = browser.new_page()
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        send = f"(path) => fetch('http://127.0.0.1:{server.server_port}/' + path).catch(() => 0)"
        (tmp_path / "plain.html").write_text("no policy")
        page.goto((tmp_path / "plain.html").as_uri())
        page.evaluate(send, "control")
        page.goto((tmp_path / "p.html").as_uri())
        page.wait_for_selector("body.ready")
        for scope in (page, page.workers[0]):
            scope.evaluate(send, "leak")
        server.shutdown()
    page.close()
    assert heard == ["/control"]


@pytest.mark.parametrize("link", ["#data=spirals&model2=tree", "#tab=use"])
def test_a_phone_gets_the_whole_page_in_either_language(playground, link):
    page = playground(link, width=375, height=700)
    if "use" in link:
        page.click("#example")
        page.wait_for_selector("#compare")
    for is_chinese in (False, True):
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        labels = page.locator("main :is(h2, .field > span, .hint):visible").all_inner_texts()
        words = [label for label in labels if label != "Dropout"]
        assert {bool(CHINESE.search(label)) for label in words} == {is_chinese}
        page.click("#language")
