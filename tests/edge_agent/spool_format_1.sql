-- The spool as format 1 made it. Never edit this.
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE frames (
    position INTEGER PRIMARY KEY, sensor TEXT NOT NULL, boot_id INTEGER NOT NULL,
    sequence INTEGER NOT NULL, rank INTEGER NOT NULL, captured_s REAL NOT NULL,
    payload BLOB NOT NULL, UNIQUE (sensor, boot_id, sequence)
);
CREATE INDEX thinning ON frames (rank);
CREATE TABLE quarantine (
    position INTEGER PRIMARY KEY, sensor TEXT NOT NULL, boot_id INTEGER NOT NULL,
    sequence INTEGER NOT NULL, reason TEXT NOT NULL, payload BLOB NOT NULL
);
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO counters VALUES ('thinned', 0), ('quarantine_dropped', 0), ('quarantine_bytes', 0);
PRAGMA user_version = 1;
COMMIT;
