-- An NPC is named by its persona's id, and a player by the name the game gave.
CREATE TABLE talks (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    began    INTEGER NOT NULL,          -- seconds since 1970
    authored INTEGER NOT NULL           -- 1 for a given transcript, 0 where a model spoke
);

CREATE TABLE lines (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    talk    INTEGER NOT NULL REFERENCES talks,
    side    TEXT NOT NULL CHECK (side IN ('player', 'npc', 'other')),
    speaker TEXT NOT NULL,
    text    TEXT NOT NULL,
    time    INTEGER NOT NULL,
    written INTEGER NOT NULL DEFAULT 0  -- 1 once written back as memories
);
CREATE INDEX unwritten_lines ON lines (talk) WHERE NOT written;

CREATE TABLE memories (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    npc       TEXT,                     -- NULL: every NPC
    player    TEXT,                     -- NULL: with every player
    text      TEXT NOT NULL,
    rating    INTEGER NOT NULL CHECK (rating BETWEEN 1 AND 10),
    origin    TEXT NOT NULL,            -- persona, added, talk, deal, seen, improvised or insight
    label     BLOB,                     -- the caller's own id, text or integer as given
    time      INTEGER NOT NULL,         -- seconds since 1970
    speaker   TEXT,                     -- who said it
    talk      INTEGER,                  -- and in which talk
    strength  INTEGER NOT NULL,         -- how often it was heard
    evidence  TEXT NOT NULL,            -- an insight's grounds: ids, with spaces between
    successor INTEGER,                  -- the memory that outdated this one
    forgotten INTEGER NOT NULL DEFAULT 0, -- persona memories only, which would otherwise return
    embedder  TEXT,
    vector    BLOB                      -- little-endian 32-bit floats
);
CREATE INDEX memories_by_owner ON memories (npc, player);

CREATE TABLE acquaintances (
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    known_as TEXT,                      -- the name that the player gave
    affinity INTEGER NOT NULL DEFAULT 0,
    change   INTEGER NOT NULL DEFAULT 0, -- the last change to affinity
    reflected INTEGER NOT NULL DEFAULT 0, -- the newest memory at the last reflection
    PRIMARY KEY (npc, player)
);

-- A player with no row has the starting purse.
CREATE TABLE purses (
    player   TEXT NOT NULL,
    currency TEXT NOT NULL,             -- in lower case, as are items below
    amount   INTEGER NOT NULL CHECK (amount >= 0),
    PRIMARY KEY (player, currency)
);

CREATE TABLE goods (
    player TEXT NOT NULL,
    item   TEXT NOT NULL,
    count  INTEGER NOT NULL CHECK (count >= 0),
    PRIMARY KEY (player, item)
);

CREATE TABLE stock (
    npc      TEXT NOT NULL,
    item     TEXT NOT NULL,
    count    INTEGER CHECK (count >= 0), -- NULL: it never runs out
    authored INTEGER,                   -- the persona's figure; when that changes, it restocks
    PRIMARY KEY (npc, item)
);

CREATE TABLE ledger (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    item     TEXT NOT NULL,             -- as the shop spelt it
    quantity INTEGER NOT NULL,
    total    INTEGER NOT NULL,
    currency TEXT NOT NULL,
    selling  INTEGER NOT NULL,          -- 1 where the player sold
    purse    INTEGER NOT NULL,          -- the player's, afterwards
    time     INTEGER NOT NULL
);
CREATE INDEX ledger_by_owner ON ledger (npc, player);

-- Game state, which all NPCs share.
CREATE TABLE state (
    player TEXT NOT NULL,
    key    TEXT NOT NULL,
    value  TEXT NOT NULL,               -- JSON
    PRIMARY KEY (player, key)
);

-- The game's time, in at most one row. With none, the system's is used.
CREATE TABLE clock (
    id   INTEGER PRIMARY KEY CHECK (id = 1),
    time INTEGER NOT NULL
);
