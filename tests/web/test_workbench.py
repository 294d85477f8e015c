from playwright.sync_api import expect

expect.set_options(timeout=90_000)


def say(page, line):
    expect(page.locator("#send")).to_be_enabled()
    page.fill("#line", line)
    page.click("#send")
    expect(page.locator("#lines .npc").last).to_have_class("npc chosen")


def test_a_writer_talks_sees_why_trades_and_edits(serve, page):
    page.goto(serve("--token", "open-sesame", "--summariser", "rules"))
    expect(page.locator("#fault")).to_contain_text("token")
    page.fill("#token", "open-sesame")
    page.press("#token", "Enter")
    expect(page.locator("#lines")).to_contain_text("Mind the sparks")

    say(page, "What is your daughter called?")
    expect(page.locator("#recalled")).to_contain_text("Wren")
    expect(page.locator("#reasons")).to_contain_text("Memory holds the answer")
    say(page, "I want to buy a sword.")
    say(page, "Yes.")
    expect(page.locator("#ledger")).to_contain_text("iron sword")
    expect(page.locator("#standing")).to_contain_text("60 gold")

    say(page, "I keep bees.")
    page.click("#end")
    newest = page.locator("#memories textarea").first
    expect(newest).to_have_value("The visitor keeps bees.")
    with page.expect_response("**/relationship"):
        newest.fill("The visitor keeps goats.")
        newest.blur()
    page.fill("#filter", "goats")
    expect(page.locator("#memories tr")).to_have_count(1)
    page.click("#memories button")
    expect(page.locator("#memories tr")).to_have_count(0)


def test_markup_stays_text(serve, page, tmp_path):
    markup = "<b id=made>bold</b>"
    persona = tmp_path / "odd.toml"
    fields = [f"{key} = '{markup}'" for key in ("name", "description", "greeting")]
    persona.write_text("\n".join([*fields, f"memories = [{{ text = '{markup}' }}]"]))
    page.goto(serve(persona))
    expect(page.locator("#memories")).to_contain_text(markup)
    say(page, markup)
    expect(page.locator("#lines .player")).to_have_text(markup)
    expect(page.locator("#made")).to_have_count(0)


def test_the_line_is_passed_on_as_it_is_typed(serve, page):
    page.goto(serve())
    expect(page.locator("#send")).to_be_enabled()
    with page.expect_response(lambda got: '"hello"' in (got.request.post_data or "")) as last:
        page.locator("#line").press_sequentially("hello")
    assert last.value.ok and last.value.url.endswith("/typing")
