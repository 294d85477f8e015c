import json
import subprocess
from urllib.error import HTTPError
from urllib.request import urlopen

import jsonschema
import pytest
from conftest import BINARY
from playwright.sync_api import expect

expect.set_options(timeout=90_000)


@pytest.fixture
def save(tmp_path):
    """The bundled town at 13:00 on its first day."""
    path = tmp_path / "town.db"
    command = [BINARY, "town", "run", "--save", path, "--until", "13:00", "--scripted"]
    subprocess.run(command, check=True, capture_output=True)
    return path


def test_a_visitor_replays_the_day_looks_at_someone_whispers_and_runs_on(serve, page, save):
    page.goto(serve("--town", save, "--token", "open-sesame") + "/town")
    page.fill("#token", "open-sesame")
    page.press("#token", "Enter")
    expect(page.locator("#clock")).to_contain_text("13:00")
    expect(page.locator("#news")).to_contain_text("Marta →")

    page.fill("#time", "360")
    expect(page.locator("#news")).not_to_contain_text("→")
    # Oda's bed, on the map of 64 by 44 tiles.
    box = page.locator("#map").bounding_box()
    scale = min(box["width"] / 64, box["height"] / 44)
    page.mouse.click(
        box["x"] + box["width"] / 2 + (15 - 32) * scale,
        box["y"] + box["height"] / 2 + (5.5 - 22) * scale,
    )
    expect(page.locator("#doing")).to_contain_text("sleeping (bed), Finch Bakery")
    expect(page.locator("#plan")).to_contain_text("Village Green")
    expect(page.locator("#ties")).to_contain_text("Marta Vale: friendly")

    page.fill("#time", "4680")
    page.fill("#words", "<img src=x> You smell smoke")
    page.click("button[value=whisper]")
    expect(page.locator("#memories li").first).to_contain_text("smells smoke")
    assert page.locator("aside img").count() == 0

    page.click("#play")
    expect(page.locator("#clock")).not_to_contain_text("13:00")
    expect(page.locator("#fault")).to_be_empty()


def test_the_routes_answer_as_they_are_described(serve, save):
    url = serve("--town", save)
    spec = json.load(urlopen(f"{url}/openapi.json"))
    calls = {
        "/v1/town": None,
        "/v1/town/events/{skipped}": None,
        "/v1/town/memories/{name}": None,
        "/v1/town/advance": {"steps": 0},
        "/v1/town/whisper": {"name": "Oda", "thought": "You are tired."},
        "/v1/town/set_state": {"object": "Finch Bakery: oven", "state": "cold"},
    }
    assert set(calls) == {path for path in spec["paths"] if path.startswith("/v1/town")}
    for path, body in calls.items():
        data = body and json.dumps(body).encode()
        answer = json.load(urlopen(url + path.format(skipped=0, name="Oda"), data))
        content = spec["paths"][path]["post" if body else "get"]["responses"]["200"]["content"]
        schema = content["application/json"]["schema"] | {"components": spec["components"]}
        jsonschema.validate(answer, schema)

    memories = json.load(urlopen(f"{url}/v1/npcs/oda-finch/memories", b"{}"))["result"]
    assert memories[-1]["text"] == "Oda Finch is tired."
    with pytest.raises(HTTPError) as refusal:
        urlopen(f"{url}/v1/town/memories/Odda%20Finch")
    assert "Oda Finch" in json.load(refusal.value)["error"]["message"]
