BEGIN TRANSACTION;
CREATE TABLE annotations (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, transaction_id TEXT NOT NULL,
    time TEXT NOT NULL, editor TEXT NOT NULL, origin TEXT NOT NULL,
    original TEXT NOT NULL, normalized TEXT NOT NULL, position TEXT, protection TEXT NOT NULL,
    replaces TEXT NOT NULL, overrules TEXT NOT NULL, observation TEXT
);
INSERT INTO "annotations" VALUES(1,'54c80251235938aa','54c80251235938aa','2026-12-30T06:14:06+00:00','anna','f45a659409cfb186','qwark','käse',NULL,'','','','{"confidence": 0.0, "agreed": 0.0, "places": 3, "at_random": false}');
INSERT INTO "annotations" VALUES(2,'cc0b006da4791dc3','cc0b006da4791dc3','2026-12-30T06:14:06+00:00','anna','f45a659409cfb186','qwark','quark',NULL,'','54c80251235938aa','',NULL);
INSERT INTO "annotations" VALUES(3,'3e910fa2bd0f6811','3e910fa2bd0f6811','2026-12-30T06:14:06+00:00','anna','f45a659409cfb186','vnd','oder','{"document": "a.txt", "version": "021fa72f30af87adf7f1d0db784e441b", "start": 19, "end": 22}','','','',NULL);
INSERT INTO "annotations" VALUES(4,'c3c9ac2c8b210299','c3c9ac2c8b210299','2026-12-30T06:14:06+00:00','anna','f45a659409cfb186','zu ſamen','zusammen','{"document": "a.txt", "version": "021fa72f30af87adf7f1d0db784e441b", "start": 49, "end": 56}','','','',NULL);
INSERT INTO "annotations" VALUES(5,'a07ea91f34fe9b82','a07ea91f34fe9b82','2026-12-30T06:14:06+00:00','anna','f45a659409cfb186','thun','machen','{"document": "a.txt", "version": "021fa72f30af87adf7f1d0db784e441b", "start": 56, "end": 60}','','','',NULL);
INSERT INTO "annotations" VALUES(6,'4096f0c3de53f57f','4096f0c3de53f57f','2026-12-30T06:14:06+00:00','anna','f45a659409cfb186','QWARK','QUARK','{"document": "a.txt", "version": "021fa72f30af87adf7f1d0db784e441b", "start": 44, "end": 49}','','','cc0b006da4791dc3',NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('origin','"f45a659409cfb186"');
INSERT INTO "settings" VALUES('first names','{"021fa72f30af87adf7f1d0db784e441b": "a.txt"}');
INSERT INTO "settings" VALUES('model','["en-1600"]');
INSERT INTO "settings" VALUES('inputs','[{"path": ["../a.txt"], "kind": "", "encoding": "utf-8", "column": "", "key": "ModernForm"}]');
CREATE TABLE texts (checksum TEXT PRIMARY KEY, letters TEXT NOT NULL);
INSERT INTO "texts" VALUES('021fa72f30af87adf7f1d0db784e441b','Vndderqwarkiſtfrey,vndderQwarkiſtſchoͤn.ZweyQWARKzuſamenthunbeyvnszuſamen.');
CREATE TABLE toggles (id TEXT PRIMARY KEY, count INTEGER NOT NULL);
INSERT INTO "toggles" VALUES('a07ea91f34fe9b82',1);
COMMIT;
PRAGMA user_version = 2;
