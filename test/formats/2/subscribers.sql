-- Step 1
-- A mailing walks this table by position. AUTOINCREMENT never gives a departed subscriber's position to another.
CREATE TABLE subscribers (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  email TEXT NOT NULL UNIQUE,
  token TEXT NOT NULL UNIQUE,
  components TEXT NOT NULL,
  language TEXT,
  state TEXT NOT NULL,
  reason TEXT,
  created INTEGER NOT NULL
) STRICT;

-- Hashes of the addresses that left, so that an import or a backup does not subscribe them again.
CREATE TABLE unsubscribed (hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- One row for each use of the form. "due" is null once its email has been sent.
CREATE TABLE confirmations (
  token TEXT PRIMARY KEY,
  subscriber INTEGER NOT NULL REFERENCES subscribers ON DELETE CASCADE,
  components TEXT NOT NULL,
  language TEXT,
  at INTEGER NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  due INTEGER
) STRICT;
CREATE INDEX confirmations_by_subscriber ON confirmations (subscriber);

CREATE TABLE form_uses (key TEXT NOT NULL, expires INTEGER NOT NULL) STRICT;
CREATE INDEX form_uses_by_key ON form_uses (key, expires);

-- One row for each message to all subscribers. "remaining" has the ranges of positions that it has yet to reach.
CREATE TABLE mailings (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  thread TEXT NOT NULL,
  first INTEGER NOT NULL,
  at INTEGER NOT NULL,
  event TEXT NOT NULL,
  audience TEXT NOT NULL,
  remaining TEXT NOT NULL,
  sent INTEGER NOT NULL DEFAULT 0,
  suspended INTEGER NOT NULL DEFAULT 0,
  dropped INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX mailings_by_thread ON mailings (thread);
CREATE INDEX mailings_unfinished ON mailings (number) WHERE remaining != '[]';

-- The subscribers that a mailing has passed without the server accepting their message.
CREATE TABLE retries (
  subscriber INTEGER NOT NULL REFERENCES subscribers ON DELETE CASCADE,
  mailing INTEGER NOT NULL REFERENCES mailings ON DELETE CASCADE,
  attempts INTEGER NOT NULL,
  due INTEGER NOT NULL,
  PRIMARY KEY (subscriber, mailing)
) STRICT, WITHOUT ROWID;
CREATE INDEX retries_by_mailing ON retries (mailing);
