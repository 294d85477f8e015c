-- The version 1 sample, migrated, with half an hour of a scripted town of two.
PRAGMA application_id = 1415007814;
PRAGMA user_version = 2;
PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE acquaintances (
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    known_as TEXT,                      -- the name that the player gave
    affinity INTEGER NOT NULL DEFAULT 0,
    change   INTEGER NOT NULL DEFAULT 0, -- the last change to affinity
    reflected INTEGER NOT NULL DEFAULT 0, -- the newest memory at the last reflection
    PRIMARY KEY (npc, player)
);
INSERT INTO "acquaintances" VALUES('Odo','player','Rowan',1,1,0);
CREATE TABLE clock (
    id   INTEGER PRIMARY KEY CHECK (id = 1),
    time INTEGER NOT NULL
);
INSERT INTO "clock" VALUES(1,1714987800);
CREATE TABLE goods (
    player TEXT NOT NULL,
    item   TEXT NOT NULL,
    count  INTEGER NOT NULL CHECK (count >= 0),
    PRIMARY KEY (player, item)
);
INSERT INTO "goods" VALUES('player','oar',1);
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
INSERT INTO "ledger" VALUES(1,'Odo','player','oar',1,5,'gold',0,95,86400);
CREATE TABLE lines (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    talk    INTEGER NOT NULL REFERENCES talks,
    side    TEXT NOT NULL CHECK (side IN ('player', 'npc', 'other')),
    speaker TEXT NOT NULL,
    text    TEXT NOT NULL,
    time    INTEGER NOT NULL,
    written INTEGER NOT NULL DEFAULT 0  -- 1 once written back as memories
);
INSERT INTO "lines" VALUES(1,1,'player','Player','I''m Rowan.',86400,1);
INSERT INTO "lines" VALUES(2,2,'player','player','I want an oar.',86400,1);
INSERT INTO "lines" VALUES(3,2,'npc','Odo','The oar will cost you 5 gold.',86400,1);
INSERT INTO "lines" VALUES(4,2,'player','player','Deal.',86400,1);
INSERT INTO "lines" VALUES(5,2,'npc','Odo','Here you are, Rowan.',86400,1);
INSERT INTO "lines" VALUES(6,2,'player','player','I keep bees.',86400,0);
INSERT INTO "lines" VALUES(7,2,'npc','Odo','I''ll take care of the bees.',86400,0);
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
INSERT INTO "memories" VALUES(1,'Odo',NULL,'I taught Brenna.',5,'persona',NULL,1798193089,NULL,NULL,1,'',NULL,0,'4f95a0414552952adf1dfd20',X'8FC92B3CDDD012BD16C98FBCC2FBBBBC');
INSERT INTO "memories" VALUES(2,'Odo','player','The well is dry.',5,'added','well',86400,NULL,NULL,1,'',3,0,'4f95a0414552952adf1dfd20',X'22675BBD5E71903D081DCA3DB6C8453D');
INSERT INTO "memories" VALUES(3,'Odo','player','The well is not dry.',5,'added',NULL,86400,NULL,NULL,1,'',NULL,0,'4f95a0414552952adf1dfd20',X'2E7BE0BC0AF2313D4D27B43D58FA403D');
INSERT INTO "memories" VALUES(4,'Odo','player','The visitor''s name is Rowan.',10,'talk',NULL,86400,'Rowan',1,1,'',NULL,0,'4f95a0414552952adf1dfd20',X'9728AB3CAFA39EBC0363103D2FBA193D');
INSERT INTO "memories" VALUES(5,'Odo','player','Rowan bought the oar from Odo for 5 gold.',6,'deal',NULL,86400,NULL,NULL,1,'',NULL,0,'4f95a0414552952adf1dfd20',X'FA2343BDD650233C9352263DA7B8773D');
INSERT INTO "memories" VALUES(6,'Ann Oak',NULL,'Ann Oak is holding a quiz at Kettle Cafe on May 6 at 6pm.',7,'added',NULL,1714986000,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(7,'Ann Oak',NULL,'Ann works at Kettle Cafe from 9am to 4pm.',5,'added',NULL,1714986000,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(8,'Ben Oak',NULL,'Ben writes at Kettle Cafe from 9am to 1pm.',5,'added',NULL,1714986000,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(9,'Ann Oak',NULL,'Ann Oak was spending time at Kettle Cafe.',2,'seen',NULL,1714986000,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(10,'Ben Oak',NULL,'Ben Oak was spending time at Kettle Cafe.',2,'seen',NULL,1714986000,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(11,'Ann Oak',NULL,'Ben Oak talked with Ann Oak about the day.',4,'talk',NULL,1714986000,'Ben Oak',NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(12,'Ann Oak',NULL,'Ben Oak said: "Well enough, thank you."',4,'talk',NULL,1714986000,'Ben Oak',NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(13,'Ben Oak',NULL,'Ann Oak talked with Ben Oak about the day.',4,'talk',NULL,1714986000,'Ann Oak',NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(14,'Ben Oak',NULL,'Ann Oak said: "Hello there. How is your day?"',4,'talk',NULL,1714986000,'Ann Oak',NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(15,'Ben Oak',NULL,'Ann Oak is holding a quiz at Kettle Cafe on May 6 at 6pm. Ben Oak heard this from Ann Oak.',7,'talk',NULL,1714986000,'Ann Oak',NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(16,'Ben Oak',NULL,'Ben Oak is going to the quiz.',7,'talk',NULL,1714986000,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(17,'Ann Oak',NULL,'Ben Oak is going to the quiz.',4,'talk',NULL,1714986000,'Ben Oak',NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(18,'Ann Oak',NULL,'Ben Oak was spending time at Kettle Cafe.',2,'seen',NULL,1714986600,NULL,NULL,1,'',NULL,0,NULL,NULL);
INSERT INTO "memories" VALUES(19,'Ben Oak',NULL,'Ann Oak was spending time at Kettle Cafe.',2,'seen',NULL,1714986600,NULL,NULL,1,'',NULL,0,NULL,NULL);
CREATE TABLE purses (
    player   TEXT NOT NULL,
    currency TEXT NOT NULL,             -- in lower case, as are items below
    amount   INTEGER NOT NULL CHECK (amount >= 0),
    PRIMARY KEY (player, currency)
);
INSERT INTO "purses" VALUES('player','gold',95);
CREATE TABLE state (
    player TEXT NOT NULL,
    key    TEXT NOT NULL,
    value  TEXT NOT NULL,               -- JSON
    PRIMARY KEY (player, key)
);
INSERT INTO "state" VALUES('player','night','true');
CREATE TABLE stock (
    npc      TEXT NOT NULL,
    item     TEXT NOT NULL,
    count    INTEGER CHECK (count >= 0), -- NULL: it never runs out
    authored INTEGER,                   -- the persona's figure; when that changes, it restocks
    PRIMARY KEY (npc, item)
);
INSERT INTO "stock" VALUES('Odo','oar',2,3);
CREATE TABLE talks (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    npc      TEXT NOT NULL,
    player   TEXT NOT NULL,
    began    INTEGER NOT NULL,          -- seconds since 1970
    authored INTEGER NOT NULL           -- 1 for a given transcript, 0 where a model spoke
);
INSERT INTO "talks" VALUES(1,'Odo','player',86400,1);
INSERT INTO "talks" VALUES(2,'Odo','player',86400,0);
CREATE TABLE town (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    setting TEXT NOT NULL
);
INSERT INTO "town" VALUES(1,'{"name":"","clock":{"start":1714986000,"step_seconds":60},"map":{"width":8,"height":2,"blocked":[false,false,false,false,false,false,false,false,false,false,false,false,false,false,false,false],"room_at":[0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1],"buildings":[{"name":"Oak House","rooms":[0],"public":false,"hours":null},{"name":"Kettle Cafe","rooms":[1],"public":true,"hours":null}],"rooms":[{"name":"grounds","building":0,"objects":[0],"floor":[0,1,2,3,8,9,10,11]},{"name":"grounds","building":1,"objects":[1],"floor":[4,5,6,7,12,13,14,15]}],"objects":[{"name":"bed","room":0,"purpose":"","tiles":[0],"spots":[0]},{"name":"seating","room":1,"purpose":"","tiles":[7],"spots":[7]}]},"people":[{"name":"Ann Oak","called":"Ann","traits":"","about":"Ann Oak is a baker.","currently":"Ann Oak is holding a quiz at Kettle Cafe on May 6 at 6pm.","lifestyle":"","routine":"Ann works at Kettle Cafe from 9am to 4pm.","home":0,"start":1,"known":[0,1,1,0],"memories":[],"habits":{"wake":420,"sleep":1380,"dinner":1080,"stints":[{"start":540,"end":960,"place":{"building":1,"room":null},"days":127,"firm":true,"opens":false}],"haunts":[],"lunch":null,"workplace":1}},{"name":"Ben Oak","called":"Ben","traits":"","about":"Ben Oak is a poet.","currently":"","lifestyle":"","routine":"Ben writes at Kettle Cafe from 9am to 1pm.","home":0,"start":10,"known":[0,1,1,0],"memories":[],"habits":{"wake":420,"sleep":1380,"dinner":1080,"stints":[{"start":540,"end":780,"place":{"building":1,"room":null},"days":127,"firm":true,"opens":false}],"haunts":[],"lunch":null,"workplace":null}}]}');
CREATE TABLE town_events (
    id    INTEGER PRIMARY KEY,
    step  INTEGER NOT NULL,
    event TEXT NOT NULL                 -- JSON
);
INSERT INTO "town_events" VALUES(1,0,'{"event":"walk","agent":0,"path":[1]}');
INSERT INTO "town_events" VALUES(2,0,'{"event":"learn","agent":0,"news":0,"told":null}');
INSERT INTO "town_events" VALUES(3,0,'{"event":"answer","agent":0,"news":0,"going":true}');
INSERT INTO "town_events" VALUES(4,0,'{"event":"plan","agent":0,"parts":[[28583625,28583760,"Kettle Cafe","hosting the quiz"]]}');
INSERT INTO "town_events" VALUES(5,0,'{"event":"tie","agent":0,"other":1,"bond":"acquainted","tie":{"affinity":2,"talks":0,"last_talk":null,"summary":"","topic":""}}');
INSERT INTO "town_events" VALUES(6,0,'{"event":"walk","agent":1,"path":[10]}');
INSERT INTO "town_events" VALUES(7,0,'{"event":"tie","agent":1,"other":0,"bond":"acquainted","tie":{"affinity":2,"talks":0,"last_talk":null,"summary":"","topic":""}}');
INSERT INTO "town_events" VALUES(8,0,'{"event":"plan","agent":0,"parts":[[28583100,28583280,"Kettle Cafe","spending time at Kettle Cafe"],[28583280,28583520,"Kettle Cafe","spending time at Kettle Cafe"],[28583520,28583625,"Oak House","spending time at home"],[28583625,28583760,"Kettle Cafe","hosting the quiz"],[28583760,28583820,"Kettle Cafe","spending time at Kettle Cafe"],[28583820,28583910,"Oak House","spending time at home"],[28583910,28583940,"Oak House","getting ready for bed"]]}');
INSERT INTO "town_events" VALUES(9,0,'{"event":"plan","agent":1,"parts":[[28583100,28583340,"Kettle Cafe","spending time at Kettle Cafe"],[28583340,28583520,"Kettle Cafe","spending time at Kettle Cafe"],[28583520,28583640,"Kettle Cafe","spending time at Kettle Cafe"],[28583640,28583700,"Oak House","making and eating dinner"],[28583700,28583820,"Oak House","spending time at home"],[28583820,28583910,"Kettle Cafe","spending time at Kettle Cafe"],[28583910,28583940,"Oak House","getting ready for bed"]]}');
INSERT INTO "town_events" VALUES(10,0,'{"event":"task","agent":0,"text":"spending time at Kettle Cafe","activity":"spending time at Kettle Cafe","object":1}');
INSERT INTO "town_events" VALUES(11,0,'{"event":"task","agent":1,"text":"spending time at Kettle Cafe","activity":"spending time at Kettle Cafe","object":1}');
INSERT INTO "town_events" VALUES(12,0,'{"event":"talk","talk":1,"between":[0,1],"place":"Oak House: grounds","lines":[[0,"Hello there. How is your day?"],[1,"Well enough, thank you."],[0,"I am holding a quiz at Kettle Cafe today at 6pm. Will you come?"],[1,"I will be there."]],"topic":"the day"}');
INSERT INTO "town_events" VALUES(13,0,'{"event":"walk","agent":0,"path":[1,9]}');
INSERT INTO "town_events" VALUES(14,0,'{"event":"walk","agent":1,"path":[10]}');
INSERT INTO "town_events" VALUES(15,0,'{"event":"tie","agent":0,"other":1,"bond":"acquainted","tie":{"affinity":2,"talks":1,"last_talk":28583100,"summary":"","topic":"the day"}}');
INSERT INTO "town_events" VALUES(16,0,'{"event":"tie","agent":1,"other":0,"bond":"acquainted","tie":{"affinity":2,"talks":1,"last_talk":28583100,"summary":"","topic":"the day"}}');
INSERT INTO "town_events" VALUES(17,0,'{"event":"learn","agent":1,"news":0,"told":{"by":0,"talk":1,"line":2}}');
INSERT INTO "town_events" VALUES(18,0,'{"event":"answer","agent":1,"news":0,"going":true}');
INSERT INTO "town_events" VALUES(19,0,'{"event":"plan","agent":1,"parts":[[28583100,28583340,"Kettle Cafe","spending time at Kettle Cafe"],[28583340,28583520,"Kettle Cafe","spending time at Kettle Cafe"],[28583520,28583625,"Kettle Cafe","spending time at Kettle Cafe"],[28583625,28583760,"Kettle Cafe","attending the quiz"],[28583760,28583820,"Oak House","spending time at home"],[28583820,28583910,"Kettle Cafe","spending time at Kettle Cafe"],[28583910,28583940,"Oak House","getting ready for bed"]]}');
INSERT INTO "town_events" VALUES(20,4,'{"event":"walk","agent":0,"path":[9,10,11,12,13,14,15,7]}');
INSERT INTO "town_events" VALUES(21,4,'{"event":"walk","agent":1,"path":[10,11,12,13,14,6]}');
CREATE TABLE town_steps (
    step     INTEGER PRIMARY KEY,
    kept     INTEGER NOT NULL,          -- 0 for an autosave, which the next save replaces
    state    TEXT NOT NULL,             -- JSON
    events   INTEGER NOT NULL,
    memories INTEGER NOT NULL,
    streams  INTEGER NOT NULL
);
INSERT INTO "town_steps" VALUES(0,1,'{"step":0,"seed":0,"thrift":{"plan_reuse":true,"social_memory":true,"mind_wandering":true},"tally":{"conversations":0,"decisions":0,"model_calls":0,"tokens":0,"fallbacks":0,"reused_plans":0},"digest":9185179088764870222,"agents":[{"tile":1,"route":[],"plan":[{"start":28583625,"end":28583760,"place":{"building":1,"room":null},"activity":"hosting the quiz","reason":{"gathering":0},"chores":[]}],"task":{"text":"","activity":"","turn":0,"until":null,"object":null,"spot":1},"chat":null,"last_talk":null,"known":[0,1],"ties":{"1":{"affinity":2,"talks":0,"last_talk":null,"summary":"","topic":""}},"news":{"0":{"going":true,"came":false}},"noted":[],"remembered":2,"recalled":{},"unreflected":[0,2],"thought":null},{"tile":10,"route":[],"plan":[],"task":{"text":"","activity":"","turn":0,"until":null,"object":null,"spot":10},"chat":null,"last_talk":null,"known":[0,1],"ties":{"0":{"affinity":2,"talks":0,"last_talk":null,"summary":"","topic":""}},"news":{},"noted":[],"remembered":1,"recalled":{},"unreflected":[0,1],"thought":null}],"news":[{"text":"Ann Oak is holding a quiz at Kettle Cafe on May 6 at 6pm.","source":0,"gathering":{"title":"quiz","hosted":true,"place":{"building":1,"room":null},"start":28583640,"end":28583760}}],"states":{},"recipes":{},"counted":[]}',7,8,3);
INSERT INTO "town_steps" VALUES(30,1,'{"step":30,"seed":0,"thrift":{"plan_reuse":true,"social_memory":true,"mind_wandering":true},"tally":{"conversations":1,"decisions":25,"model_calls":25,"tokens":0,"fallbacks":0,"reused_plans":1},"digest":14370649971234500681,"agents":[{"tile":7,"route":[],"plan":[{"start":28583100,"end":28583280,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"habit","chores":[{"text":"spending time at Kettle Cafe","object":1}]},{"start":28583280,"end":28583520,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"habit","chores":[]},{"start":28583520,"end":28583625,"place":{"building":0,"room":null},"activity":"spending time at home","reason":"choice","chores":[]},{"start":28583625,"end":28583760,"place":{"building":1,"room":null},"activity":"hosting the quiz","reason":{"gathering":0},"chores":[]},{"start":28583760,"end":28583820,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"choice","chores":[]},{"start":28583820,"end":28583910,"place":{"building":0,"room":null},"activity":"spending time at home","reason":"choice","chores":[]},{"start":28583910,"end":28583940,"place":{"building":0,"room":null},"activity":"getting ready for bed","reason":"habit","chores":[]}],"task":{"text":"spending time at Kettle Cafe","activity":"spending time at Kettle Cafe","turn":1,"until":28583133,"object":1,"spot":7},"chat":null,"last_talk":28583100,"known":[0,1],"ties":{"1":{"affinity":2,"talks":1,"last_talk":28583100,"summary":"","topic":"the day"}},"news":{"0":{"going":true,"came":false}},"noted":[3385425118097140871],"remembered":7,"recalled":{"0":28583100,"1":28583100,"2":28583100},"unreflected":[16,2],"thought":null},{"tile":6,"route":[],"plan":[{"start":28583100,"end":28583340,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"habit","chores":[{"text":"spending time at Kettle Cafe","object":1}]},{"start":28583340,"end":28583520,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"choice","chores":[]},{"start":28583520,"end":28583625,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"choice","chores":[]},{"start":28583625,"end":28583760,"place":{"building":1,"room":null},"activity":"attending the quiz","reason":{"gathering":0},"chores":[]},{"start":28583760,"end":28583820,"place":{"building":0,"room":null},"activity":"spending time at home","reason":"choice","chores":[]},{"start":28583820,"end":28583910,"place":{"building":1,"room":null},"activity":"spending time at Kettle Cafe","reason":"choice","chores":[]},{"start":28583910,"end":28583940,"place":{"building":0,"room":null},"activity":"getting ready for bed","reason":"habit","chores":[]}],"task":{"text":"spending time at Kettle Cafe","activity":"spending time at Kettle Cafe","turn":1,"until":28583133,"object":1,"spot":6},"chat":null,"last_talk":28583100,"known":[0,1],"ties":{"0":{"affinity":2,"talks":1,"last_talk":28583100,"summary":"","topic":"the day"}},"news":{"0":{"going":true,"came":false}},"noted":[9173485207699603450],"remembered":7,"recalled":{},"unreflected":[26,1],"thought":null}],"news":[{"text":"Ann Oak is holding a quiz at Kettle Cafe on May 6 at 6pm.","source":0,"gathering":{"title":"quiz","hosted":true,"place":{"building":1,"room":null},"start":28583640,"end":28583760}}],"states":{},"recipes":{"Kettle Cafe":[{"activity":"spending time at Kettle Cafe","chores":[{"text":"spending time at Kettle Cafe","object":1}]}]},"counted":["plan","talk","tasks"]}',21,19,14);
CREATE TABLE town_streams (
    id     INTEGER PRIMARY KEY,
    agent  INTEGER NOT NULL,
    number INTEGER NOT NULL,
    step   INTEGER NOT NULL,
    memory INTEGER NOT NULL UNIQUE,
    UNIQUE (agent, number)
);
INSERT INTO "town_streams" VALUES(1,0,0,0,6);
INSERT INTO "town_streams" VALUES(2,0,1,0,7);
INSERT INTO "town_streams" VALUES(3,1,0,0,8);
INSERT INTO "town_streams" VALUES(4,0,2,0,9);
INSERT INTO "town_streams" VALUES(5,1,1,0,10);
INSERT INTO "town_streams" VALUES(6,0,3,0,11);
INSERT INTO "town_streams" VALUES(7,0,4,0,12);
INSERT INTO "town_streams" VALUES(8,1,2,0,13);
INSERT INTO "town_streams" VALUES(9,1,3,0,14);
INSERT INTO "town_streams" VALUES(10,1,4,0,15);
INSERT INTO "town_streams" VALUES(11,1,5,0,16);
INSERT INTO "town_streams" VALUES(12,0,5,0,17);
INSERT INTO "town_streams" VALUES(13,0,6,10,18);
INSERT INTO "town_streams" VALUES(14,1,6,10,19);
CREATE INDEX unwritten_lines ON lines (talk) WHERE NOT written;
CREATE INDEX memories_by_owner ON memories (npc, player);
CREATE INDEX ledger_by_owner ON ledger (npc, player);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('memories',19);
INSERT INTO "sqlite_sequence" VALUES('talks',2);
INSERT INTO "sqlite_sequence" VALUES('lines',7);
INSERT INTO "sqlite_sequence" VALUES('ledger',1);
COMMIT;
