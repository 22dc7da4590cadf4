-- A run of the model desk, canceled after its first pick.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    at_s REAL NOT NULL,     -- steady seconds of the task, leaving out any time before a resume
    kind TEXT NOT NULL,
    data TEXT NOT NULL,     -- JSON
    frame BLOB
);
INSERT INTO "records" VALUES(1,0.0,'goal','{"subtasks":[[{"relation":"cleared","what":{"color":"","shape":"","label":"","every":true,"within":"desk"},"place":"tray","onto":null,"excepting":[]}]]}',NULL);
INSERT INTO "records" VALUES(2,1.0,'look','{"stamp_s":1.0,"objects":[{"id":"red block","color":"red","shape":"block","center":[0.3,0.0,0.02],"size":[0.04,0.04,0.04],"yaw":0.0,"label":"","support":"desk","still":false,"points":""},{"id":"blue block","color":"blue","shape":"block","center":[0.44999999999999996,0.0,0.02],"size":[0.04,0.04,0.04],"yaw":0.0,"label":"","support":"desk","still":false,"points":""}],"missing":[],"unseen":[],"intruders":[],"gripper_width_m":0.0,"gripper_holds":false,"tool_at":[0.1,0.0,0.4]}',X'6672616D652031');
INSERT INTO "records" VALUES(3,1.0,'verdict','{"findings":[{"subtask":1,"predicate":"every object from the desk is cleared into the tray","truth":"unknown","why":"red block'' has not been seen clearly; blue block'' has not been seen clearly"}]}',NULL);
INSERT INTO "records" VALUES(4,1.0,'recovery','{"text":"looking again to be sure what is there"}',NULL);
INSERT INTO "records" VALUES(5,2.0,'look','{"stamp_s":2.0,"objects":[{"id":"red block","color":"red","shape":"block","center":[0.3,0.0,0.02],"size":[0.04,0.04,0.04],"yaw":0.0,"label":"","support":"desk","still":true,"points":""},{"id":"blue block","color":"blue","shape":"block","center":[0.44999999999999996,0.0,0.02],"size":[0.04,0.04,0.04],"yaw":0.0,"label":"","support":"desk","still":true,"points":""}],"missing":[],"unseen":[],"intruders":[],"gripper_width_m":0.0,"gripper_holds":false,"tool_at":[0.1,0.0,0.4]}',X'6672616D652032');
INSERT INTO "records" VALUES(6,2.0,'verdict','{"findings":[{"subtask":1,"predicate":"every object from the desk is cleared into the tray","truth":"unmet","why":"red block'' is on the desk, not in the tray; blue block'' is on the desk, not in the tray"}]}',NULL);
INSERT INTO "records" VALUES(7,2.0,'plan','{"steps":[{"skill":"pick","object":"red block","target":""},{"skill":"place","object":"red block","target":"tray"},{"skill":"pick","object":"blue block","target":""}],"cannot":""}',NULL);
INSERT INTO "records" VALUES(8,2.0,'call','{"id":"task-1","step":{"skill":"pick","object":"red block","target":""},"attempt":0,"held":null}',NULL);
INSERT INTO "records" VALUES(9,5.0,'result','{"reason":0,"message":"ok","holding":true,"blocker":"","motion_started_s":2.0,"motion_ended_s":5.0}',NULL);
INSERT INTO "records" VALUES(10,5.0,'ending','{"outcome":"canceled","reason":"an operator stopped the task","skill_calls":1,"seconds":5.0,"goal":{"subtasks":[[{"relation":"cleared","what":{"color":"","shape":"","label":"","every":true,"within":"desk"},"place":"tray","onto":null,"excepting":[]}]]},"steps":[]}',NULL);
CREATE TABLE run (
    started TEXT NOT NULL,  -- ISO 8601, UTC
    memory TEXT NOT NULL,   -- JSON, as of the last record
    outcome TEXT            -- NULL while it runs, and after a crash
);
INSERT INTO "run" VALUES('2027-01-02T17:05:52+00:00','{"task_id":"task","text":"clear the desk","goal":{"subtasks":[[{"relation":"cleared","what":{"color":"","shape":"","label":"","every":true,"within":"desk"},"place":"tray","onto":null,"excepting":[]}]]},"budget":{"max_consecutive_failures":4,"max_skill_calls":50,"max_seconds":1800.0},"dry_run":false,"subtask":1,"calls":1,"seconds":5.0,"roster":{"looks":2,"known":{"red block":{"first_look":1,"last_look":2,"moved_look":1,"sightings":2,"real":true,"left_spot":false,"spot":"desk","seen_in":{"desk":1},"colors":{"red":2},"shapes":{"block":2},"labels":{}},"blue block":{"first_look":1,"last_look":2,"moved_look":1,"sightings":2,"real":true,"left_spot":false,"spot":"desk","seen_in":{"desk":1},"colors":{"blue":2},"shapes":{"block":2},"labels":{}}},"bound":{}},"guard":{"state":"978eb6f951bb7ff0","visits":{"6605053fa18cc2af":1,"978eb6f951bb7ff0":1},"counted":["6605053fa18cc2af","978eb6f951bb7ff0"],"shifted":{},"succeeded":null,"succeeded_in":"6605053fa18cc2af"},"history":[],"pending":{"call_id":"task-1","step":{"skill":"pick","object":"red block","target":""},"objective":"1.1 red block","result":{"reason":0,"message":"ok","holding":true,"blocker":"","motion_started_s":2.0,"motion_ended_s":5.0},"origin":null,"origin_spot":""},"unverified":{},"settled":[],"grasped":{"id":"red block","color":"red","shape":"block","center":[0.3,0.0,0.02],"size":[0.04,0.04,0.04],"yaw":0.0,"label":"","support":"desk","still":true,"points":""},"carrying":false,"serving":"1.1 red block","tries":{},"unpickable":{},"blockers":{},"dead_ends":{},"stall":{"looks_again":0,"waits":0,"refusals":0},"viewpoints":0,"put_downs":0,"call_seconds":{"pick":3.0}}','canceled');
COMMIT;
