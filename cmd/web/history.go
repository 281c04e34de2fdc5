package main

import (
	"errors"
	"strings"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/collector"
)

type historyFlags struct {
	HistoryEvery    time.Duration `default:"15m" help:"How often history is collected, once an admin has turned it on."`
	HistoryZone     string        `default:"UTC" help:"Time zone of history's days and months, and so of bills." placeholder:"ZONE"`
	KeepHistoryDays uint16        `default:"730" help:"Days for which history is kept; 0 is for ever."`
}

func (f historyFlags) history(config *app.Config) error {
	zone, err := time.LoadLocation(strings.TrimSpace(f.HistoryZone))
	switch {
	case err != nil || zone == time.Local:
		return errors.New("--history-zone: use the name of a time zone, such as Europe/Moscow or UTC")
	case f.HistoryEvery < time.Second || f.HistoryEvery > day:
		return errors.New("--history-every must be from 1s to 24h")
	}
	config.History = collector.Settings{Every: f.HistoryEvery, Zone: zone, Keep: time.Duration(f.KeepHistoryDays) * day}
	return nil
}
