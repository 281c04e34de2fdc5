package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// keptCalls bounds the memory of a simulator that runs for long.
const keptCalls = 200_000

// A Call is the simulator's own record of a request that reached the cloud.
type Call struct {
	Time   time.Time  `json:"time"`
	User   string     `json:"user,omitempty"`
	Path   string     `json:"path,omitempty"`
	Params url.Values `json:"params,omitempty"`
	Status int        `json:"-"`
	Write  bool       `json:"-"`
}

// Calls returns the calls whose path ends in suffix, oldest first.
func (s *Sim) Calls(suffix string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return !strings.HasSuffix(c.Path, suffix) })
}

// Writes returns the calls that were meant to change the cloud, oldest first.
func (s *Sim) Writes() []Call {
	return slices.DeleteFunc(s.Calls(""), func(c Call) bool { return !c.Write })
}

func (s *Sim) remember(c Call) {
	if len(s.calls) == keptCalls {
		s.calls = slices.Delete(s.calls, 0, keptCalls/2)
	}
	s.calls = append(s.calls, c)
	if !c.changedCloud() {
		return
	}
	s.journal.add(c)
	if s.replica != nil {
		s.replica.unseen = append(s.replica.unseen, c)
	}
}

// A journal keeps a cloud across restarts as its birth time and the writes made since.
// Replaying them rebuilds it, running tasks included, because handlers take time and
// randomness from the Cloud alone.
type journal struct {
	born time.Time
	past []Call
	file *os.File
}

func openJournal(dir string) (*journal, error) {
	j := &journal{born: time.Now()}
	if dir == "" {
		return j, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	name := filepath.Join(dir, "journal.jsonl")
	content, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(content) {
		var c Call
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", name, err)
		}
		j.past = append(j.past, c)
	}
	if j.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if len(j.past) == 0 {
		j.add(Call{Time: j.born})
	} else {
		j.born, j.past = j.past[0].Time, j.past[1:]
	}
	return j, nil
}

func (j *journal) replay(cloud *Cloud) {
	for _, c := range j.past {
		cloud.replay(c)
	}
	j.past = nil
}

func (cloud *Cloud) replay(c Call) {
	cloud.advance(c.Time)
	route, err := findRoute(http.MethodPost, c.Path, cloud.version)
	if err == nil {
		_, err = cloud.run(route, c, "")
	}
	if err != nil {
		slog.Warn("the simulator could not replay a change", "path", c.Path, "error", err)
	}
}

func (j *journal) add(c Call) {
	if j.file == nil {
		return
	}
	if err := json.NewEncoder(j.file).Encode(c); err != nil {
		slog.Error("the simulator could not keep a change", "error", err)
	}
}

func (j *journal) close() error {
	if j.file == nil {
		return nil
	}
	return j.file.Close()
}
