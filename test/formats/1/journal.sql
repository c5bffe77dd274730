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
