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


def choose_player(page, name):
    page.fill("#player", name)
    page.press("#player", "Enter")


def test_the_open_talk_comes_back_and_no_other_players_does(serve, page):
    page.goto(serve())
    choose_player(page, "Zoë & co")
    page.select_option("#npc", "merchant")
    say(page, "I want to buy a rope.")
    expect(page.locator("#reasons")).to_contain_text("trade")
    spoken = page.locator("#lines li:not(.note)")
    lines = spoken.all_inner_texts()
    assert len(lines) == 3

    choose_player(page, "Wick")
    expect(spoken).to_have_text(lines[:1])
    expect(page.locator("#reasons")).not_to_contain_text("trade")
    expect(page.locator("#recalled tr")).to_have_count(0)
    choose_player(page, "Zoë & co")
    expect(spoken).to_have_text(lines)
    page.reload()
    expect(spoken).to_have_text(lines)
    expect(page.locator("#npc")).to_have_value("merchant")
    expect(page.locator("#player")).to_have_value("Zoë & co")
    page.click("#end")
    expect(page.locator("#lines")).to_contain_text("The talk has ended")
    page.reload()
    expect(spoken).to_have_text(lines[:1])


def test_a_refresh_leaves_what_is_being_typed(serve, page):
    page.goto(serve())
    page.get_by_label("affinity").fill("3")
    with page.expect_response("**/relationship"):
        page.keyboard.press("Tab")
        page.keyboard.type("5")
    page.keyboard.type("00", delay=200)
    page.keyboard.press("Enter")
    expect(page.locator("#standing")).to_contain_text("500 gold")

    page.fill("#new-memory", "The well is dry.")
    page.press("#new-memory", "Enter")
    memory = page.locator("#memories textarea")
    memory.fill("The well is")
    page.evaluate("import('./workbench-calls.js').then(({ refresh }) => refresh())")
    page.keyboard.type(" full again.")
    with page.expect_request("**/edit") as edit:
        page.keyboard.press("Tab")
    assert edit.value.post_data_json["text"] == "The well is full again."


def test_a_personas_memory_is_forgotten_only_after_a_warning(serve, page):
    page.goto(serve())
    page.fill("#filter", "Wren")
    rows, warnings = page.locator("#memories tr"), []
    expect(rows.first).to_contain_text("Wren")
    count = rows.count()
    page.once("dialog", lambda dialog: (warnings.append(dialog.message), dialog.dismiss()))
    rows.first.get_by_text("Forget").click()
    assert "every player" in warnings[0]
    page.reload()
    page.fill("#filter", "Wren")
    expect(rows).to_have_count(count)
    page.once("dialog", lambda dialog: dialog.accept())
    rows.first.get_by_text("Forget").click()
    expect(rows).to_have_count(count - 1)


def test_on_a_phone_a_line_that_is_not_heard_stays_in_the_box_and_the_fault_shows(serve, page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(serve())
    expect(page.locator("#stock tr", has_text="iron sword")).to_contain_text("40 gold")
    say(page, "I want to buy a sword.")
    say(page, "Yes.")
    deal = page.locator("#ledger td").first
    expect(deal).to_contain_text("Bought")
    assert deal.bounding_box()["width"] > 60
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.route("**/v1/**", lambda route: route.abort())
    page.fill("#line", "are you there")
    page.press("#line", "Enter")
    expect(page.locator("#fault")).to_contain_text("does not answer")
    expect(page.locator("#line")).to_have_value("are you there")
    expect(page.locator("#lines")).not_to_contain_text("are you there")
    page.locator("#memories tr").last.scroll_into_view_if_needed()
    expect(page.locator("#fault")).to_be_in_viewport()


def test_a_refused_action_names_its_condition(serve, page):
    page.goto(serve() + "/#npc=guard")
    say(page, "Open the gate.")
    expect(page.locator("#reasons")).to_contain_text("refused, as it needs “has_pass”")
