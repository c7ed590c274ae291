"""`report.html` in a real browser."""

import shutil

import numpy as np
import pytest

from gpr_lightning import read_survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.imaging import PRESETS

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    page, faults = browser.new_page(viewport={"width": 1300, "height": 1200}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request))

    def opened(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


def totals(page):
    return [int(text) for text in page.locator(".total b").all_inner_texts()]


def test_totals_follow_the_list_and_the_slider(visit, tools, predicted):
    page, rows = visit(predicted), tools.rows(predicted / "defects.csv")
    assert page.locator("#simulated").bounding_box()["y"] == 0
    classes = [row["class"] for row in rows]
    assert totals(page) == [len(rows), classes.count("debonding"), classes.count("seepage")]
    page.locator("#confidence").fill("0.83")
    assert 0 < totals(page)[0] == sum(float(row["confidence"]) >= 0.83 for row in rows) < len(rows)
    page.locator("#confidence").fill("0.2")
    assert totals(page)[0] > len(rows)
    page.click("#reset")
    page.locator(".total input").first.uncheck()
    assert page.inner_text("#list-note").startswith(f"{classes.count('seepage')} shown")


def test_a_sorted_row_jumps_to_its_stretch_of_the_radargram(visit, tools, survey, predicted):
    page = visit(predicted)
    last = max(tools.rows(predicted / "defects.csv")[:-8], key=lambda row: float(row["start_m"]))
    for _ in range(2):
        page.click("th:has-text('Start')")
    row = page.locator("tr.defect").nth(8)
    assert row.locator("td").first.inner_text() == last["id"]
    row.click()
    page.uncheck("#boxes")
    page.wait_for_function("() => [...strips.values()].every(image => image.complete)")
    page.evaluate(TWO_FRAMES)
    start_m, end_m = map(float, page.inner_text("#position").removesuffix(" m").split(" to "))
    assert (start_m + end_m) / 2 == pytest.approx(
        float(last["start_m"]) + float(last["length_m"]) / 2, abs=0.1
    )

    # What is drawn down the middle of the window is the survey's own trace there.
    drawn = page.evaluate(
        "[...$('radargram').getContext('2d')"
        ".getImageData(MARGIN.left + plotWidth() / 2, MARGIN.top, 1, plotHeight()).data]"
    )[::4]
    middle = round((float(last["left_px"]) + float(last["right_px"])) / 2)
    trace = SurveyImage(read_survey(survey), PRESETS["interlayer"]).columns(middle, middle + 1)[:, 0]
    stretched = np.interp((np.arange(len(drawn)) + 0.5) * 210 / len(drawn) - 0.5, np.arange(210), trace)
    assert np.corrcoef(drawn, stretched)[0, 1] > 0.9


@pytest.mark.parametrize(("val_map50", "marked"), [(0.02, True), (0.6, False), (None, False)])
def test_a_model_that_learnt_little_is_marked(
    visit, tools, simulated_data, tmp_path, capsys, val_map50, marked
):
    tools.predict(tmp_path, next(simulated_data.rglob("*.png")), val_map50=val_map50)
    assert ("validation mAP@0.5 is 0.02" in capsys.readouterr().err) == marked
    assert visit(tmp_path).locator("#learnt-little").is_visible() == marked


def test_names_stay_text_and_images_have_no_road(visit, tools, simulated_data, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    for index, scan in enumerate(sorted(simulated_data.rglob("*.png"))[:2]):
        shutil.copy(scan, tmp_path / f"<i>{index}.png")
    rows = tools.predict(tmp_path / "out", tmp_path, class_names=(name, name + "!"), trained_on="real")
    page = visit(tmp_path / "out")
    assert page.locator("img, i, #simulated").count() == 0
    assert page.locator(".total .name").nth(1).inner_text() == name
    assert page.locator("#overview").is_hidden()
    page.locator("tr.defect").last.click()
    page.evaluate(TWO_FRAMES)
    assert page.inner_text("#position").startswith(rows[-1]["source"])
