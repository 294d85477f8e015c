-- The last price that an NPC named for an item, until it is bought.
CREATE TABLE quotes (
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    item     TEXT NOT NULL,             -- in lower case
    quantity INTEGER NOT NULL,
    total    INTEGER NOT NULL,
    price    INTEGER NOT NULL,          -- the shop's price for one then; a new price voids the quote
    time     INTEGER NOT NULL,
    PRIMARY KEY (npc, player, item)
);

-- The memories that an NPC has told a player, and when it last did.
CREATE TABLE told (
    npc    TEXT NOT NULL,
    player TEXT NOT NULL,
    memory INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    PRIMARY KEY (npc, player, memory)
);

CREATE TABLE moods (
    npc    TEXT NOT NULL,
    player TEXT NOT NULL,
    mood   TEXT NOT NULL,
    PRIMARY KEY (npc, player)
);
