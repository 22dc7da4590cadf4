PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE calls (id TEXT PRIMARY KEY, result TEXT NOT NULL);
INSERT INTO "calls" VALUES('episode-0.00-1','{"reason":0,"message":"blue block in the gripper","holding":true,"blocker":"","motion_started_s":1.03,"motion_ended_s":2.91}');
INSERT INTO "calls" VALUES('episode-0.00-2','{"reason":14,"message":"this call was cut off midway; look before going on","holding":false,"blocker":"","motion_started_s":0.0,"motion_ended_s":0.0}');
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "state" VALUES('opening','0.05395542303810093');
INSERT INTO "state" VALUES('grip','');
COMMIT;
