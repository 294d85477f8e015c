-- A checksum of the rest of the file, from its last orderly close. See checksum.rs.
CREATE TABLE checksum (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    crc    INTEGER NOT NULL,
    schema INTEGER NOT NULL             -- SQLite's count of changes to the schema, at that time
);

-- Names are kept composed (Unicode NFC). Where a save holds both spellings, they become one.
UPDATE talks SET npc = nfc(npc), player = nfc(player) WHERE npc != nfc(npc) OR player != nfc(player);
UPDATE ledger SET npc = nfc(npc), player = nfc(player) WHERE npc != nfc(npc) OR player != nfc(player);
UPDATE memories SET npc = nfc(npc), player = nfc(player) WHERE npc != nfc(npc) OR player != nfc(player);
DELETE FROM memories WHERE origin = 'persona' AND id NOT IN (
    SELECT min(id) FROM memories WHERE origin = 'persona' GROUP BY npc, player, text
);

INSERT INTO purses SELECT nfc(player), currency, amount FROM purses WHERE player != nfc(player)
    ON CONFLICT DO UPDATE SET amount = amount + excluded.amount;
DELETE FROM purses WHERE player != nfc(player);

INSERT INTO goods SELECT nfc(player), item, count FROM goods WHERE player != nfc(player)
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
DELETE FROM goods WHERE player != nfc(player);

INSERT INTO stock SELECT nfc(npc), item, count, authored FROM stock WHERE npc != nfc(npc)
    ON CONFLICT DO UPDATE SET count = min(count, excluded.count);
DELETE FROM stock WHERE npc != nfc(npc);

-- Of two values for one key, a flag that was set stands, and otherwise the composed name's.
INSERT INTO state SELECT nfc(player), key, value FROM state WHERE player != nfc(player)
    ON CONFLICT DO UPDATE SET value = excluded.value WHERE value = 'false';
DELETE FROM state WHERE player != nfc(player);

INSERT INTO acquaintances SELECT nfc(npc), nfc(player), known_as, affinity, change, reflected
    FROM acquaintances WHERE npc != nfc(npc) OR player != nfc(player)
    ON CONFLICT DO UPDATE SET known_as = ifnull(known_as, excluded.known_as),
        affinity = max(-10, min(10, affinity + excluded.affinity));
DELETE FROM acquaintances WHERE npc != nfc(npc) OR player != nfc(player);

-- What an NPC made up in a talk belongs to that talk's player.
UPDATE memories SET player = (SELECT player FROM talks WHERE talks.id = talk AND talks.npc = memories.npc)
    WHERE origin = 'improvised' AND player IS NULL;
