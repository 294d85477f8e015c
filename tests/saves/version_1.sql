-- A version 1 save, killed in mid-talk, with its vectors cut short.
PRAGMA application_id = 1415007814;
PRAGMA user_version = 1;
PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE acquaintances (
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    known_as TEXT NOT NULL,
    PRIMARY KEY (npc, player)
);
INSERT INTO "acquaintances" VALUES('Odo','player','Rowan');
CREATE TABLE lines (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    talk    INTEGER NOT NULL REFERENCES talks,
    side    TEXT NOT NULL CHECK (side IN ('player', 'npc', 'other')),
    speaker TEXT NOT NULL,
    text    TEXT NOT NULL,
    written INTEGER NOT NULL DEFAULT 0  -- 1 once written back as memories
);
INSERT INTO "lines" VALUES(1,1,'player','Player','I''m Rowan.',1);
INSERT INTO "lines" VALUES(2,2,'player','player','I keep bees.',0);
INSERT INTO "lines" VALUES(3,2,'npc','Odo','Well, Rowan. I''m glad you asked about the bees! But, I''ll let you in on a little secret: they''re not as crazy as they sound. The bees are actually quite harmless to humans and pets. They pollinate flowers, which is why many people enjoy them for their delicious honey.',0);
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
INSERT INTO "memories" VALUES(1,'Odo',NULL,'I taught Brenna.',5,'persona',NULL,1798183865,NULL,0,'4f95a0414552952adf1dfd20',X'8FC92B3CDDD012BD16C98FBCC2FBBBBC');
INSERT INTO "memories" VALUES(2,'Odo','player','The well is dry.',5,'added','well',1798183865,NULL,0,'4f95a0414552952adf1dfd20',X'22675BBD5E71903D081DCA3DB6C8453D');
INSERT INTO "memories" VALUES(3,'Odo','player','The visitor''s name is Rowan.',10,'talk',NULL,1798183865,1,0,'4f95a0414552952adf1dfd20',X'9728AB3CAFA39EBC0363103D2FBA193D');
CREATE TABLE talks (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    began    INTEGER NOT NULL,          -- seconds since 1970
    authored INTEGER NOT NULL           -- 1 for a given transcript, 0 where a model spoke
);
INSERT INTO "talks" VALUES(1,'Odo','player',1798183865,1);
INSERT INTO "talks" VALUES(2,'Odo','player',1798183867,0);
CREATE INDEX unwritten_lines ON lines (talk) WHERE NOT written;
CREATE INDEX memories_by_owner ON memories (npc, player);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('memories',3);
INSERT INTO "sqlite_sequence" VALUES('talks',2);
INSERT INTO "sqlite_sequence" VALUES('lines',3);
COMMIT;
