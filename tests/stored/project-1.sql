BEGIN TRANSACTION;
CREATE TABLE texts (checksum TEXT PRIMARY KEY, letters TEXT NOT NULL);
INSERT INTO "texts" VALUES('021fa72f30af87adf7f1d0db784e441b','Vndderqwarkiſtfrey,vndderQwarkiſtſchoͤn.ZweyQWARKzuſamenthunbeyvnszuſamen.');
CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, act TEXT NOT NULL, time TEXT NOT NULL,
    editor TEXT NOT NULL, original TEXT NOT NULL, normalized TEXT NOT NULL,
    place TEXT, guard TEXT NOT NULL, replaces TEXT NOT NULL, trial TEXT
);
INSERT INTO "verdicts" VALUES(1,'83ebeb999b2f8ac4','83ebeb999b2f8ac4','2026-12-27T00:02:03+00:00','anna','qwark','käse',NULL,'','','{"confidence": 0.6438, "agreed": 0.0, "places": 3, "at_random": false}');
INSERT INTO "verdicts" VALUES(2,'4de910ebe34e6385','4de910ebe34e6385','2026-12-27T00:02:03+00:00','anna','qwark','quark',NULL,'','83ebeb999b2f8ac4',NULL);
INSERT INTO "verdicts" VALUES(3,'a6abc2266280bdf3','a6abc2266280bdf3','2026-12-27T00:02:03+00:00','anna','vnd','oder','{"document": "a.txt", "text": "021fa72f30af87adf7f1d0db784e441b", "start": 19, "end": 22}','','',NULL);
INSERT INTO "verdicts" VALUES(4,'32e0056055614ee6','32e0056055614ee6','2026-12-27T00:02:04+00:00','anna','zu ſamen','zusammen','{"document": "a.txt", "text": "021fa72f30af87adf7f1d0db784e441b", "start": 49, "end": 56}','','',NULL);
INSERT INTO "verdicts" VALUES(5,'8907c69da312856c','8907c69da312856c','2026-12-27T00:02:04+00:00','anna','thun','machen','{"document": "a.txt", "text": "021fa72f30af87adf7f1d0db784e441b", "start": 56, "end": 60}','','',NULL);
CREATE TABLE withdrawals (act TEXT PRIMARY KEY);
INSERT INTO "withdrawals" VALUES('8907c69da312856c');
COMMIT;
PRAGMA user_version = 1;
