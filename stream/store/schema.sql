-- Times are seconds since 1970, UTC. Nothing here holds a raw contact.

CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Facts: ads, their identifiers, scored links, and analysts' decisions.

-- Each different masked text, once. Reposts share a row.
CREATE TABLE texts (number INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE, title TEXT NOT NULL, text TEXT NOT NULL);

-- One row for each version of an ad, numbered by arrival. An edit adds a row, and the earlier ones stay as evidence.
-- `origin` is the number of the ad's first version. `original` marks the oldest ad that has each text.
CREATE TABLE ads (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    version TEXT NOT NULL UNIQUE,
    origin INTEGER NOT NULL,
    current INTEGER NOT NULL,
    text INTEGER NOT NULL,
    original INTEGER NOT NULL,
    cluster INTEGER NOT NULL,
    posted_at REAL,
    arrived_at REAL NOT NULL,
    city TEXT,
    country TEXT,
    source TEXT,
    url TEXT,
    priority REAL NOT NULL,
    under_18 INTEGER NOT NULL,
    findings BLOB NOT NULL,
    place INTEGER
);
CREATE INDEX ads_by_id ON ads (id, current);
CREATE INDEX ads_by_text ON ads (text);
CREATE INDEX ads_by_cluster ON ads (cluster);
CREATE INDEX ads_by_place ON ads (place) WHERE place IS NOT NULL;
CREATE INDEX ads_by_unknown_city ON ads (city COLLATE NOCASE) WHERE place IS NULL AND city IS NOT NULL;
CREATE INDEX ads_by_arrival ON ads (arrived_at);
CREATE INDEX ads_of_high_priority ON ads (priority, city, posted_at, arrived_at) WHERE priority >= 0.5;
CREATE INDEX replaced_ads ON ads (origin) WHERE NOT current;

-- An ad's original record, encrypted to a key that adwatch does not have.
CREATE TABLE sealed (ad INTEGER PRIMARY KEY, record BLOB NOT NULL);

-- The towns that ads name, by GeoNames id, and the countries that the store's ads have come from.
CREATE TABLE places (id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT NOT NULL, latitude REAL, longitude REAL);
CREATE TABLE countries (code TEXT PRIMARY KEY) WITHOUT ROWID;
-- The names that each ad may be advertising.
CREATE TABLE names (name TEXT, ad INTEGER, PRIMARY KEY (name, ad)) WITHOUT ROWID;

-- Digests of removed ads, so that a replay doesn't bring them back.
CREATE TABLE tombstones (version TEXT PRIMARY KEY) WITHOUT ROWID;

-- What ads have in common that needs no model: a contact, an image, a text (type template) or a first version (edit).
-- `status` is linking, hub, short (a text that says too little), or restored (by an analyst). `undated` says that some
-- carrier had no date. `audit_at` is the number of carriers at which it is next looked into.
CREATE TABLE identifiers (
    token TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    ads INTEGER NOT NULL,
    undated INTEGER NOT NULL,
    status TEXT NOT NULL,
    audit_at INTEGER NOT NULL,
    posters INTEGER
) WITHOUT ROWID;
CREATE INDEX set_aside ON identifiers (status) WHERE status IN ('hub', 'restored');
CREATE INDEX due_for_audit ON identifiers (token) WHERE ads >= audit_at AND status = 'linking';
-- `time` is the ad's date, or 0. A `public` carrier gives the identifier as a site's front page or help line.
CREATE TABLE carriers (token TEXT, time INTEGER, ad INTEGER, public INTEGER NOT NULL, PRIMARY KEY (token, time, ad))
WITHOUT ROWID;

-- Keyed hashes of pictures. The copies of one picture have one token, which is among the identifiers of their ads.
CREATE TABLE photos (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, token TEXT NOT NULL, hash BLOB NOT NULL);
CREATE INDEX photos_by_token ON photos (token);
-- Each ad's pictures: see `Showing`.
CREATE TABLE showings (
    ad INTEGER,
    own_token TEXT,
    token TEXT,
    position INTEGER NOT NULL,
    photo INTEGER NOT NULL,
    likeness REAL NOT NULL,
    PRIMARY KEY (ad, own_token, token)
) WITHOUT ROWID;
CREATE INDEX showings_by_photo ON showings (photo);

-- Scored links, each from a later ad to an earlier one. Those with a token are no model's: see `Links`.
CREATE TABLE links (
    ad INTEGER,
    other INTEGER,
    kind TEXT,
    strength REAL NOT NULL,
    token TEXT,
    PRIMARY KEY (ad, other, kind)
) WITHOUT ROWID;
CREATE INDEX links_by_other ON links (other);
-- Hashes of the word 4-grams that many posters use.
CREATE TABLE boilerplate (gram INTEGER PRIMARY KEY);

-- What analysts decided. `subject` is the verdict, a name or a token. `other` is a second name, the ad that a name was
-- added to, or the mark of a verdict that mutes. `seen` is what a verdict's cluster showed. Undo deletes a decision.
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    analyst TEXT NOT NULL,
    made_at REAL NOT NULL,
    note TEXT NOT NULL,
    subject TEXT,
    other TEXT,
    seen BLOB
);
CREATE INDEX decisions_by_kind ON decisions (kind, subject);
-- The ads that a decision is about. One that joins or parts ads has two sides. `chosen` marks the ads that were clicked.
CREATE TABLE decided (
    ad INTEGER,
    decision INTEGER,
    side INTEGER NOT NULL,
    chosen INTEGER NOT NULL,
    PRIMARY KEY (ad, decision)
) WITHOUT ROWID;
CREATE INDEX decided_by_decision ON decided (decision, side, chosen DESC, ad);

-- What analysts watch for. `label` is the name or phrase, or a contact's label. A term is a contact's token, a name's
-- sound or a phrase's plain words. A hit is an ad that matched as it arrived.
CREATE TABLE watches (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    label TEXT NOT NULL,
    analyst TEXT NOT NULL,
    made_at REAL NOT NULL,
    note TEXT NOT NULL
);
CREATE TABLE watch_terms (kind TEXT, text TEXT, watch INTEGER, PRIMARY KEY (kind, text, watch)) WITHOUT ROWID;
CREATE INDEX terms_by_watch ON watch_terms (watch);
CREATE TABLE watch_hits (ad INTEGER, watch INTEGER, PRIMARY KEY (ad, watch)) WITHOUT ROWID;
CREATE INDEX hits_by_watch ON watch_hits (watch, ad);

-- Every id that a cluster has had belongs to an ad. Of those in one cluster, the first that was given is its id.
-- `revision` counts the id's alerts, and `raised` says that new ads raised one.
CREATE TABLE cluster_ids (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    ad INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    raised INTEGER NOT NULL
);
CREATE INDEX cluster_ids_by_ad ON cluster_ids (ad);

-- Alerts that are committed and not yet delivered.
CREATE TABLE outbox (number INTEGER PRIMARY KEY, alert_id TEXT NOT NULL UNIQUE, alert BLOB NOT NULL);

-- Keyed digests of the addresses to notify, and what waits for each. A notice that is not `pressing` is for the digest.
CREATE TABLE addresses (address TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE notices (
    address TEXT,
    queued_at REAL NOT NULL,
    pressing INTEGER,
    cluster_id TEXT,
    alert_id TEXT NOT NULL,
    level TEXT NOT NULL,
    change TEXT NOT NULL,
    people INTEGER NOT NULL,
    ads INTEGER NOT NULL,
    PRIMARY KEY (address, pressing, cluster_id)
) WITHOUT ROWID;

-- What follows from the facts.

-- `number` is what ads.cluster holds. A lone ad with no id and no decision has no row. `settled` says that the verdict
-- still holds. `cities` has each spelling in lower case, a line each. `watched` says that an ad has matched a watch
-- since the verdict, if any. `news_at` is when it last alerted or returned to the queue.
CREATE TABLE clusters (
    number INTEGER PRIMARY KEY,
    id TEXT,
    level TEXT,
    priority REAL NOT NULL,
    kind TEXT NOT NULL,
    ad_count INTEGER NOT NULL,
    first_seen REAL,
    last_seen REAL,
    verdict TEXT,
    decision INTEGER,
    settled INTEGER NOT NULL,
    muted INTEGER NOT NULL,
    watched INTEGER NOT NULL,
    news_at REAL,
    cities TEXT NOT NULL,
    state BLOB NOT NULL
);
CREATE INDEX alerted_clusters ON clusters (level = 'urgent', watched, priority, level, settled, news_at)
WHERE level IS NOT NULL;
CREATE INDEX judged_clusters ON clusters (verdict, decision) WHERE verdict IS NOT NULL;
CREATE INDEX clusters_by_size ON clusters (ad_count);

-- What the index and the link model read of a text. `reindex` makes it again.
CREATE TABLE sketches (text INTEGER PRIMARY KEY, vector BLOB NOT NULL, words BLOB NOT NULL, traits BLOB NOT NULL);
-- Texts that have left the store, until they have left the search index.
CREATE TABLE unscrubbed_texts (number INTEGER PRIMARY KEY);
