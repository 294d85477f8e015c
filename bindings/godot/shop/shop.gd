extends VBoxContainer
## A smith to talk and trade with. He remembers it all when the game is run again.

const SLOT := {"slot": "user://slot.db"}

@onready var models: TownsfolkEngine = $Models
@onready var smith: TownsfolkNpc = $Smith
@onready var status: Label = $Status
@onready var talk: RichTextLabel = $Talk
@onready var line: LineEdit = $Line


func _ready() -> void:
	models.progressed.connect(func(task, _done, _total): status.text = task)
	smith.opened.connect(greet)
	smith.text_added.connect(talk.add_text)
	smith.failed.connect(status.set_text)
	# This game keeps axes for a later chapter.
	smith.trade_proposed.connect(func(trade): smith.decide(trade.item != "axe"))
	smith.request("ask_before_deals", {"ask": true})


func greet(npc_name: String, greeting: String) -> void:
	talk.add_text("%s: %s" % [npc_name, greeting])
	line.text_changed.connect(smith.typing)
	line.text_submitted.connect(submit)
	line.grab_focus()
	show_counter()


func submit(text: String) -> void:
	line.clear()
	smith.cancel()
	if text == "/save":
		smith.request("snapshot", SLOT)
	elif text == "/load":
		smith.request("restore", SLOT)
	else:
		talk.add_text("\nRowan: %s\nHale: " % text)
		smith.say(text)
	await show_counter()


func show_counter() -> void:
	var counter = await smith.request("counter", {})
	if counter:
		status.text = "%d %s, carrying %s" % [counter.purse, counter.currency, counter.goods]
