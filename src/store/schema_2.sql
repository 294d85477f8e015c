-- The town of this save, in at most one row: its map and its people, as JSON.
CREATE TABLE town (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    setting TEXT NOT NULL
);

-- Steps that a run can go on from. Each names the newest row of three tables at that step.
CREATE TABLE town_steps (
    step     INTEGER PRIMARY KEY,
    kept     INTEGER NOT NULL,          -- 0 for an autosave, which the next save replaces
    state    TEXT NOT NULL,             -- JSON
    events   INTEGER NOT NULL,
    memories INTEGER NOT NULL,
    streams  INTEGER NOT NULL
);

CREATE TABLE town_events (
    id    INTEGER PRIMARY KEY,
    step  INTEGER NOT NULL,
    event TEXT NOT NULL                 -- JSON
);

-- Which memories an agent has in the town, in the order in which it came by them.
CREATE TABLE town_streams (
    id     INTEGER PRIMARY KEY,
    agent  INTEGER NOT NULL,
    number INTEGER NOT NULL,
    step   INTEGER NOT NULL,
    memory INTEGER NOT NULL UNIQUE,
    UNIQUE (agent, number)
);
