CREATE TABLE projects (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    dir           TEXT NOT NULL,
    dolt_database TEXT NOT NULL
);

CREATE TABLE issues (
    project_id          TEXT NOT NULL,
    id                  TEXT NOT NULL,
    title               TEXT NOT NULL,
    description         TEXT NOT NULL,
    acceptance_criteria TEXT NOT NULL,
    status              TEXT NOT NULL,
    assignee            TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
);
