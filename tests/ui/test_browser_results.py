"""What only Chromium can show of a result: its layout on a laptop and a phone, and the parts written in JavaScript."""

import re
import time
from itertools import combinations

import pytest
from playwright.sync_api import expect

import semcont

from dashboard import button, download, fill, finished, folder_of, settle, table, visiting
from visitor import Visitor

ALL = ["RISE", "LIME", "KernelSHAP", "Grad-CAM"]


@pytest.fixture(scope="module")
def laptop(browser, running_server):
    with visiting(browser) as visit:
        yield visit(running_server.url, viewport={"width": 1280, "height": 800})


@pytest.fixture
def page(laptop):
    """The first example. A page takes seconds to load, so these tests share it."""
    laptop.keyboard.press("Escape")
    laptop.get_by_role("tab", name="Strips").click()
    laptop.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    finished(laptop)
    return laptop


@pytest.fixture(scope="module")
def phone(browser, running_server):
    with visiting(browser) as visit:
        yield visit(running_server.url, viewport={"width": 390, "height": 844}, has_touch=True, color_scheme="dark")


def go_to(page, name):
    page.locator(".st-key-nav").get_by_role("link", name=name).click()
    expect(page).to_have_title(re.compile(name))
    settle(page)


def fits(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def meaning(term):
    return term.evaluate("term => getComputedStyle(term, '::after').content")


def overlap(first, second):
    return all(
        first[at] < second[at] + second[size] - 1 and second[at] < first[at] + first[size] - 1
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_the_first_screen_has_the_conclusion_and_all_three_panels(page):
    plot = page.locator(".chart")
    whole = [page.get_by_role("heading", name="Rotating the triangle in 20 steps"), page.get_by_text("Use RISE")]
    whole += [button(page, "Next: test on many"), page.get_by_role("table", name="Correlations"), plot]
    whole += [page.get_by_role("list", name="Verdicts"), *(page.get_by_alt_text(f"{one}, frame 20") for one in ALL)]
    for part in whole:
        expect(part).to_be_in_viewport(ratio=0.99)
    for words in [*ALL, "Variation", "not scored: the input turns back"]:
        expect(plot).to_contain_text(words)


def test_a_new_visitor_gets_her_secret_in_a_cookie(page):
    (cookie,) = (one for one in page.context.cookies() if one["name"] == "semcont_visitor")
    assert re.fullmatch("[0-9a-f]{32}", cookie["value"]) and cookie["expires"] > time.time() + 3e7


def test_a_jump_is_seen_from_both_sides(page, server):
    verdicts = semcont.score(semcont.load(folder_of(page, server))).verdicts
    frame = verdicts["lime"].jumps[0]["frame"]
    for number in (frame - 1, frame):
        expect(page.get_by_alt_text(f"LIME, frame {number}", exact=True)).to_be_visible()
    expect(page.get_by_role("img", name=f"LIME jumps before frame {frame}")).to_be_visible()

    button(page, "See the jump").focus()
    page.keyboard.press("Enter")
    slider = page.get_by_role("slider", name="Frame")
    expect(slider).to_have_value(str(frame))
    for part in ("input 1", "input 2", "map 1", "map 2"):
        expect(page.get_by_alt_text(f"LIME, witness {part}").filter(visible=True).first).to_be_in_viewport(ratio=1)
    button(page, "Next frame").click()
    expect(slider).to_have_value(str(frame + 1))
    expect(page.get_by_alt_text("witness").filter(visible=True)).to_have_count(0)
    button(page, "Previous jump").click()
    expect(slider).to_have_value(str(frame))
    button(page, "KernelSHAP jumps at").click()
    expect(slider).to_have_value(str(verdicts["kernelshap"].jumps[0]["frame"]))
    button(page, "See the jump").click()
    expect(slider).to_have_value(str(frame))


def test_the_evidence_leads_to_the_jump(page, server):
    verdicts = semcont.score(semcont.load(folder_of(page, server))).verdicts
    page.get_by_role("tab", name="Evidence").click()
    evidence = page.get_by_role("table", name="Evidence")
    expect(evidence.get_by_role("columnheader")).to_contain_text([*ALL, "Edges", "Random"])
    jump = next(verdict.jumps[0] for verdict in verdicts.values() if verdict.jumps)
    expect(page.get_by_alt_text("witness map 2").first).to_be_visible()
    evidence.get_by_role("button", name=f"{jump['thetas'][1]:.4g}").first.click()
    expect(page.get_by_role("slider", name="Frame")).to_have_value(str(jump["frame"]))


def test_the_downloaded_report_works_offline(page, visit, tmp_path):
    cells = table(page)
    report = visit(download(page, "Report (HTML)", tmp_path).as_uri(), offline=True)
    expect(report.locator(".chart").first).to_contain_text("Grad-CAM")
    expect(report.get_by_role("img", name="RISE, this frame")).to_be_visible()
    assert table(report)[: len(cells)] == cells


def test_scrubbing_needs_no_server_and_a_link_restores_the_view(server, visitor, visit):
    def shown():
        return page.get_by_role("img", name="Grad-CAM, this frame").evaluate("canvas => canvas.toDataURL()")

    visitor.only_gradcam(20).set("Image", "circle").set("Variation", "Transition").run()
    page = visit(f"{server.url}/?run={visitor.address['run']}&tab=Frame+by+frame")
    button(page, "View").click()
    page.get_by_role("radiogroup", name="Distance").get_by_text("Wasserstein", exact=True).click()
    before = table(page)
    fill(page, "Window", 0.5)
    page.keyboard.press("Escape")
    page.get_by_role("slider", name="Frame").fill("3")
    expect(page).to_have_url(re.compile("frame=3"))
    settle(page)
    chosen = shown(), table(page)
    assert chosen[1] != before

    page.reload()
    expect(page.locator(".scrubber output")).to_have_text("\u03b8 = 0.15, the model sees circle")
    expect(page.locator(".chart")).to_contain_text("Wasserstein from first map")
    assert (shown(), table(page)) == chosen

    page.context.set_offline(True)
    cursor = page.locator(".semcont-cursor").bounding_box()["x"]
    page.get_by_title("From here the model sees triangle").click()
    expect(page.locator(".scrubber output")).to_contain_text("sees triangle")
    assert shown() != chosen[0] and page.locator(".semcont-cursor").bounding_box()["x"] > cursor + 100
    button(page, "Play").click()
    expect(page.locator(".scrubber output")).to_contain_text("sees circle")


@pytest.mark.parametrize("name", ["Explore", "Paper"])
def test_on_a_phone_nothing_overprints_and_a_tap_explains_a_term(name, phone):
    go_to(phone, name)
    plot = phone.locator(".chart").first
    expect(plot).to_contain_text("Grad-CAM")
    assert fits(phone)
    menu = phone.get_by_test_id("stMainMenu")
    for parts in (
        plot.locator("label > span, .across-title, .corner, .shade > span").all(),
        [*phone.locator(".st-key-nav a").all(), menu],
    ):
        assert len(parts) >= 7
        assert not any(overlap(*pair) for pair in combinations([part.bounding_box() for part in parts], 2))
    term = phone.locator("abbr", has_text="\u03b8").first
    assert meaning(term) == "none"
    term.tap()
    phone.mouse.move(0, 0)
    assert "How far along the series" in meaning(term)


def test_a_phone_is_led_to_the_jump_and_shows_every_strip_of_a_text(phone, server):
    go_to(phone, "Explore")
    button(phone, "See the jump").tap()
    expect(phone.get_by_alt_text("LIME, witness map 2").filter(visible=True).first).to_be_in_viewport(ratio=1)
    phone.get_by_role("tab", name="Strips").tap()
    phone.goto(f"{server.url}/?run={Visitor().press('Typos').address['run']}")
    for name in ("RISE", "Occlusion"):
        box = phone.get_by_role("group", name=f"{name}, frame 0").bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] <= 390


def test_play_sounds_each_frame_in_turn(server, visit):
    page = visit(f"{server.url}/?run={Visitor().press('A spoken word').address['run']}&tab=Frame+by+frame")
    expect(page.get_by_text("plays only the 20% of the times and pitches")).to_be_visible()
    page.locator("audio").evaluate("audio => audio.onplaying = () => (window.heard ??= new Set()).add(audio.src)")
    button(page, "Play").click()
    page.wait_for_function("window.heard?.size > 1")


def test_the_paper_fits_a_tablet(phone):
    go_to(phone, "Paper")
    size = phone.viewport_size
    phone.set_viewport_size({"width": 768, "height": 1024})
    expect(phone.locator(".chart")).to_have_count(2)
    phone.wait_for_function(
        "main => main.scrollWidth <= main.clientWidth", arg=phone.get_by_test_id("stMain").element_handle()
    )
    phone.set_viewport_size(size)


def test_the_finished_answer_fits_a_phone(phone):
    go_to(phone, "Choose")
    button(phone, "See a finished example").click()
    expect(phone.locator(".answer.found")).to_contain_text("Its merit is")
    expect(phone.get_by_role("group", name="The explainers, by merit").locator(".point")).to_have_count(12)
    assert fits(phone)

    button(phone, "Open Gradient \u00d7 input in Explore").click()
    expect(phone.get_by_role("table", name="Evidence")).to_be_visible()
    finished(phone)
    phone.go_back()
    expect(phone.get_by_role("heading", name="Which explainer for glasses?")).to_be_visible()


def test_a_student_spots_the_impostor_on_a_phone(phone):
    go_to(phone, "Learn")
    expect(phone.get_by_text("What a good verdict does not show")).to_be_visible()
    for label in ("partly continuous", "not continuous"):
        expect(phone.locator(".verdict", has_text=label).first).to_be_visible()
    phone.get_by_role("slider", name="Drag to turn").press("ArrowRight")
    phone.get_by_test_id("stSlider").evaluate("slider => slider.scrollIntoView({block: 'center'})")
    expect(phone.get_by_text("Variation, \u03b8: 0.65")).to_be_in_viewport(ratio=1)

    expect(phone.get_by_text("the picture's outline")).to_have_count(0)
    phone.get_by_role("radio", name="A", exact=True).press("Space")
    expect(phone.get_by_text("No, row A is RISE.")).to_be_visible()
    expect(phone.get_by_role("listitem").filter(has_text="outline")).to_contain_text("does not exceed")
    assert fits(phone)
