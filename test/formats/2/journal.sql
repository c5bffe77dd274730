-- Step 1
CREATE TABLE history (
  component TEXT NOT NULL, start INTEGER NOT NULL, status TEXT NOT NULL, end INTEGER NOT NULL,
  PRIMARY KEY (component, start, status)
) STRICT, WITHOUT ROWID;
CREATE TABLE incidents (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE maintenance (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE overrides (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE alerts (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE audit (
  id INTEGER PRIMARY KEY, actor TEXT NOT NULL, method TEXT NOT NULL, path TEXT NOT NULL, status INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (id TEXT PRIMARY KEY, proof TEXT NOT NULL, expires INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE staged (import REAL NOT NULL, line TEXT NOT NULL) STRICT;
CREATE TABLE outbox (
  receiver TEXT NOT NULL,
  position INTEGER NOT NULL,
  id TEXT NOT NULL,
  at INTEGER NOT NULL,
  notice TEXT NOT NULL,
  rejections INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (receiver, position)
) STRICT, WITHOUT ROWID;
CREATE TABLE deployment_events (
  subject TEXT NOT NULL,
  cluster TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  received_at INTEGER NOT NULL,
  event TEXT NOT NULL,
  PRIMARY KEY (subject, cluster, fingerprint)
) STRICT, WITHOUT ROWID;
CREATE TABLE deployment_backlog (
  subject TEXT NOT NULL,
  cluster TEXT NOT NULL,
  PRIMARY KEY (subject, cluster)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER deployment_news AFTER INSERT ON deployment_events BEGIN
  INSERT INTO deployment_backlog VALUES (NEW.subject, NEW.cluster) ON CONFLICT DO NOTHING;
END;
CREATE TABLE deployment_homes (
  uid TEXT NOT NULL,
  cluster TEXT NOT NULL,
  found_at INTEGER NOT NULL,
  PRIMARY KEY (uid, cluster)
) STRICT, WITHOUT ROWID;
CREATE TABLE deployments (
  id TEXT PRIMARY KEY,
  subject TEXT NOT NULL,
  cluster TEXT,
  application TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  own TEXT NOT NULL,
  record TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX deployments_by_subject ON deployments (subject, cluster, started_at);
CREATE INDEX deployments_by_time ON deployments (started_at, id);
CREATE TABLE webhooks (
  name TEXT PRIMARY KEY,
  deliveries TEXT NOT NULL DEFAULT '[]',
  refusal TEXT
) STRICT, WITHOUT ROWID;
CREATE TABLE capacity_history (
  cluster TEXT NOT NULL, day INTEGER NOT NULL, peaks TEXT NOT NULL, hours TEXT, PRIMARY KEY (cluster, day)
) STRICT, WITHOUT ROWID;

-- Step 2
DROP TRIGGER deployment_news;
ALTER TABLE deployment_events RENAME TO format_1_events;
ALTER TABLE deployments RENAME TO format_1_records;
CREATE TABLE deployment_events (
  subject TEXT NOT NULL,
  cluster TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  received_at INTEGER NOT NULL,
  event TEXT NOT NULL,
  PRIMARY KEY (subject, cluster, fingerprint)
) STRICT;
CREATE INDEX deployment_events_by_time ON deployment_events (subject, cluster, event ->> 'at');
CREATE INDEX deployment_events_by_run ON deployment_events (subject, cluster, event ->> 'operation') WHERE event ->> 'source' = 'generic';
CREATE TRIGGER deployment_news AFTER INSERT ON deployment_events BEGIN
  INSERT INTO deployment_backlog VALUES (NEW.subject, NEW.cluster) ON CONFLICT DO NOTHING;
END;
CREATE TABLE deployments (
  id TEXT PRIMARY KEY,
  subject TEXT NOT NULL,
  cluster TEXT,
  destination TEXT,
  application TEXT NOT NULL,
  source TEXT NOT NULL,
  phase TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  linked TEXT,
  own TEXT NOT NULL
) STRICT;
CREATE INDEX deployments_of_object ON deployments (subject, cluster, started_at);
CREATE INDEX deployments_in_order ON deployments (started_at);
CREATE INDEX deployments_in_order_by_application ON deployments (application, started_at);
CREATE INDEX deployments_in_order_by_cluster ON deployments (coalesce(cluster, lower(destination)), started_at);
CREATE INDEX deployments_in_order_by_phase ON deployments (phase, started_at);
CREATE TABLE deployment_periods (period INTEGER PRIMARY KEY) STRICT;
CREATE TABLE deployment_checkpoints (subject TEXT NOT NULL, cluster TEXT, cut INTEGER NOT NULL, body TEXT NOT NULL) STRICT;
CREATE INDEX deployment_checkpoints_by_scope ON deployment_checkpoints (subject, cluster, cut);
CREATE TRIGGER deployment_event_before_cut AFTER INSERT ON deployment_events BEGIN
  DELETE FROM deployment_checkpoints
  WHERE subject = NEW.subject AND coalesce(cluster, NEW.cluster) = NEW.cluster AND cut > NEW.event ->> 'at';
END;

-- Step 3
ALTER TABLE audit ADD COLUMN subject TEXT; ALTER TABLE audit ADD COLUMN error TEXT;
CREATE TABLE idempotency (
  id TEXT PRIMARY KEY, request TEXT NOT NULL, expires INTEGER NOT NULL, result TEXT, answer TEXT
) STRICT;

-- Step 4
CREATE TABLE workloads (
  cluster TEXT NOT NULL,
  link TEXT NOT NULL,
  application TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (cluster, link)
) STRICT, WITHOUT ROWID;
CREATE INDEX workloads_by_application ON workloads (application);
CREATE TABLE managers (
  home TEXT NOT NULL,
  link TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (home, link)
) STRICT, WITHOUT ROWID;
CREATE TABLE managed_workloads (
  manager TEXT NOT NULL,
  home TEXT NOT NULL,
  cluster TEXT NOT NULL,
  workload TEXT NOT NULL,
  PRIMARY KEY (manager, home, cluster, workload)
) STRICT, WITHOUT ROWID;
CREATE INDEX managed_workloads_by_workload ON managed_workloads (cluster, workload);
CREATE TABLE workload_versions (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE landings (id TEXT PRIMARY KEY, checked_in TEXT, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX landings_being_checked ON landings (checked_in) WHERE checked_in IS NOT NULL;
CREATE TRIGGER landing_of_deleted AFTER DELETE ON deployments BEGIN DELETE FROM landings WHERE id = OLD.id; END;

-- Step 5
-- In code

-- Step 6
CREATE TABLE occurrences (
  id TEXT PRIMARY KEY, window_id TEXT NOT NULL, end INTEGER NOT NULL, running INTEGER NOT NULL,
  size INTEGER NOT NULL, body TEXT NOT NULL
) STRICT;

-- Step 7
-- In code

-- Step 8
CREATE TABLE heartbeats (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE response_times (
  component TEXT NOT NULL, hour INTEGER NOT NULL, target TEXT NOT NULL,
  count INTEGER NOT NULL, totalMs INTEGER NOT NULL, maxMs INTEGER NOT NULL,
  PRIMARY KEY (component, hour, target)
) STRICT, WITHOUT ROWID;

-- Step 9
ALTER TABLE sessions ADD COLUMN token TEXT; ALTER TABLE sessions ADD COLUMN person TEXT;

-- Step 10
CREATE TABLE deployment_summaries (since INTEGER PRIMARY KEY, until INTEGER NOT NULL, body TEXT) STRICT;
CREATE TRIGGER summary_of_added AFTER INSERT ON deployments BEGIN
  DELETE FROM deployment_summaries
  WHERE since = (SELECT max(since) FROM deployment_summaries WHERE since <= NEW.started_at) AND until > NEW.started_at;
END;
CREATE TRIGGER summary_of_deleted AFTER DELETE ON deployments BEGIN
  DELETE FROM deployment_summaries
  WHERE since = (SELECT max(since) FROM deployment_summaries WHERE since <= OLD.started_at) AND until > OLD.started_at;
END;
CREATE TRIGGER summary_of_changed AFTER UPDATE ON deployments BEGIN
  DELETE FROM deployment_summaries
  WHERE since = (SELECT max(since) FROM deployment_summaries WHERE since <= OLD.started_at) AND until > OLD.started_at;
  DELETE FROM deployment_summaries
  WHERE since = (SELECT max(since) FROM deployment_summaries WHERE since <= NEW.started_at) AND until > NEW.started_at;
END;
CREATE TRIGGER summary_of_landed AFTER INSERT ON landings BEGIN
  DELETE FROM deployment_summaries
  WHERE since = (SELECT max(since) FROM deployment_summaries WHERE since <= (SELECT started_at FROM deployments WHERE id = NEW.id)) AND until > (SELECT started_at FROM deployments WHERE id = NEW.id);
END;
