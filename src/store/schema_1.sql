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
    written INTEGER NOT NULL DEFAULT 0  -- 1 once written back as memories
);
CREATE INDEX unwritten_lines ON lines (talk) WHERE NOT written;

CREATE TABLE memories (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    npc       TEXT,                     -- NULL: every NPC
    player    TEXT,                     -- NULL: with every player
    text      TEXT NOT NULL,
    rating    INTEGER NOT NULL CHECK (rating BETWEEN 1 AND 10),
    origin    TEXT NOT NULL CHECK (origin IN ('persona', 'added', 'talk')),
    label     BLOB,                     -- the caller's own id, text or integer as given
    time      INTEGER NOT NULL,         -- seconds since 1970
    line      INTEGER REFERENCES lines, -- where it was said
    forgotten INTEGER NOT NULL DEFAULT 0, -- persona memories only, which would otherwise return
    embedder  TEXT,
    vector    BLOB                      -- little-endian 32-bit floats
);
CREATE INDEX memories_by_owner ON memories (npc, player);

-- The name a player gave an NPC.
CREATE TABLE acquaintances (
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    known_as TEXT NOT NULL,
    PRIMARY KEY (npc, player)
);
