BEGIN TRANSACTION;
CREATE TABLE "rule_results" ( "id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "run_id" text NOT NULL, "task_id" text NULL, "table_name" text NOT NULL, "rule_id" text NOT NULL, "date" text NOT NULL, "measured_at" timestamp_with_timezone_text NOT NULL, "superseded" boolean NOT NULL, "status" text NOT NULL, "value" double NULL, "bad_rows" integer NULL, "tested_rows" integer NULL, "dimension" text NOT NULL, "severity" text NOT NULL, "blocks" boolean NOT NULL, "message" text NOT NULL, FOREIGN KEY ("task_id") REFERENCES "tasks" ("id") );
INSERT INTO "rule_results" VALUES(1,'55f0d3b9-baf7-4074-80bd-22b815226519','34a0f9d8-e49c-43b5-a8ed-278c1cc8b54b','ods.o','unique.id','2024-03-01','2027-01-04T14:34:35.252054852+00:00',0,'pass',0.0,0,1,'uniqueness','fail',0,'expected each id once; found 0 bad rows of 1');
INSERT INTO "rule_results" VALUES(2,'55f0d3b9-baf7-4074-80bd-22b815226519','094744fe-033f-4d9b-91bb-445e5fb22e1e','ods.o','unique.id','2024-03-02','2027-01-04T14:34:35.472000917+00:00',0,'fail',1.0,1,2,'uniqueness','fail',1,'expected each id once; found 1 bad row of 2, such as id=1 (2 rows)');
CREATE TABLE "runs" ( "id" text NOT NULL PRIMARY KEY, "command" text NOT NULL, "status" text NOT NULL, "started_at" timestamp_with_timezone_text NOT NULL, "finished_at" timestamp_with_timezone_text NULL );
INSERT INTO "runs" VALUES('55f0d3b9-baf7-4074-80bd-22b815226519','terrace run --date 2024-03-01 --to 2024-03-02','failed','2027-01-04T14:34:35.247860460+00:00','2027-01-04T14:34:35.505377412+00:00');
CREATE TABLE "seaql_migrations" ( "version" varchar NOT NULL PRIMARY KEY, "applied_at" integer NOT NULL );
INSERT INTO "seaql_migrations" VALUES('m0001_run_log',1799073275);
CREATE TABLE "task_versions" ( "task_id" text NOT NULL, "table_name" text NOT NULL, "written" boolean NOT NULL, "version" integer NOT NULL, PRIMARY KEY ("task_id", "table_name", "written", "version"), FOREIGN KEY ("task_id") REFERENCES "tasks" ("id") );
INSERT INTO "task_versions" VALUES('34a0f9d8-e49c-43b5-a8ed-278c1cc8b54b','ods.o',1,0);
INSERT INTO "task_versions" VALUES('8969427f-d8d5-47c5-96a6-2e4f71bf2ab4','ods.o',0,0);
INSERT INTO "task_versions" VALUES('8969427f-d8d5-47c5-96a6-2e4f71bf2ab4','dw.sum',1,0);
CREATE TABLE "tasks" ( "id" text NOT NULL PRIMARY KEY, "run_id" text NOT NULL, "task" text NOT NULL, "date" text NOT NULL, "status" text NOT NULL, "row_count" integer NULL, "started_at" timestamp_with_timezone_text NOT NULL, "seconds" double NOT NULL, "error" text NULL );
INSERT INTO "tasks" VALUES('34a0f9d8-e49c-43b5-a8ed-278c1cc8b54b','55f0d3b9-baf7-4074-80bd-22b815226519','ods.o','2024-03-01','ok',1,'2027-01-04T14:34:35.252054852+00:00',0.090792398,NULL);
INSERT INTO "tasks" VALUES('8969427f-d8d5-47c5-96a6-2e4f71bf2ab4','55f0d3b9-baf7-4074-80bd-22b815226519','sum.sql','2024-03-01','ok',1,'2027-01-04T14:34:35.399831995+00:00',0.024108543,NULL);
INSERT INTO "tasks" VALUES('094744fe-033f-4d9b-91bb-445e5fb22e1e','55f0d3b9-baf7-4074-80bd-22b815226519','ods.o','2024-03-02','failed',NULL,'2027-01-04T14:34:35.472000917+00:00',0.027870455,'error: rule ods.o/unique.id: expected each id once; found 1 bad row of 2, such as id=1 (2 rows)
 |
 = help: nothing was published; mend the input or the rule, and run the date again');
INSERT INTO "tasks" VALUES('0ed4a256-d128-4231-a1a9-f0696904db9b','55f0d3b9-baf7-4074-80bd-22b815226519','sum.sql','2024-03-02','blocked',NULL,'2027-01-04T14:34:35.503882419+00:00',4.596e-06,'ods.o failed');
CREATE INDEX "runs_by_status" ON "runs" ("status");
CREATE INDEX "tasks_by_task_date" ON "tasks" ("task", "date");
CREATE INDEX "rule_results_by_table_name_date" ON "rule_results" ("table_name", "date");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('rule_results',2);
COMMIT;
