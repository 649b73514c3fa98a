CREATE TABLE settings (track TEXT NOT NULL, uniform INTEGER NOT NULL, generators TEXT NOT NULL);

-- Every genome there has been. `generation` is the last that held it.
CREATE TABLE genomes (
    id INTEGER PRIMARY KEY,
    genes TEXT NOT NULL UNIQUE,
    rating REAL NOT NULL,
    games INTEGER NOT NULL,
    generation INTEGER NOT NULL
);
CREATE INDEX genomes_by_generation ON genomes (generation);

CREATE TABLE traits (name TEXT PRIMARY KEY, rating REAL NOT NULL, games INTEGER NOT NULL);

CREATE TABLE agents (name TEXT PRIMARY KEY, rating REAL NOT NULL, games INTEGER NOT NULL, last_result INTEGER NOT NULL);

CREATE TABLE generations (
    number INTEGER PRIMARY KEY,
    results_before INTEGER NOT NULL,
    mean_rating REAL NOT NULL,
    diversity REAL NOT NULL,
    techniques INTEGER NOT NULL
);

-- The last three columns are the agent's, afterwards.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    genome INTEGER NOT NULL REFERENCES genomes,
    seed INTEGER NOT NULL,
    solved INTEGER NOT NULL,
    games INTEGER NOT NULL,
    rating REAL NOT NULL,
    success REAL NOT NULL
);
CREATE INDEX results_by_agent ON results (agent, games);

-- So that the rollouts of a group, which share a seed, share a genome.
CREATE TABLE draws (
    agent TEXT NOT NULL,
    seed INTEGER NOT NULL,
    genome INTEGER NOT NULL REFERENCES genomes,
    generation INTEGER NOT NULL,
    PRIMARY KEY (agent, seed)
);

-- The latest kinds of incident of each selfplay-triage attacker.
CREATE TABLE attacks (id INTEGER PRIMARY KEY AUTOINCREMENT, agent TEXT NOT NULL, shape TEXT NOT NULL, UNIQUE (agent, shape));
