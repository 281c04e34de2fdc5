-- +goose Up
CREATE TABLE protections (
    id       INTEGER PRIMARY KEY AUTOINCREMENT, -- never used again, as an approval names it
    resource TEXT NOT NULL UNIQUE,
    holders  TEXT NOT NULL, -- what the resource was in when it was protected, each between spaces
    body     TEXT NOT NULL
);
