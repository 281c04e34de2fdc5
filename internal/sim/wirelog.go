package sim

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"
)

const (
	consoleAgent = "decort-console"
	loggedItems  = 3
)

// A wireLog records the console's calls, one JSON object a line, for checking against the API's contract.
type wireLog struct{ file *os.File }

type wireEntry struct {
	Method string          `json:"method"`
	Path   string          `json:"path"`
	Params url.Values      `json:"params"`
	Status int             `json:"status"`
	Reply  json.RawMessage `json:"reply,omitempty"`
}

func openWireLog(name string) (*wireLog, error) {
	if name == "" {
		return &wireLog{}, nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return &wireLog{file}, err
}

func (l *wireLog) add(r *http.Request, path string, sent url.Values, out response) {
	if l.file == nil || !strings.HasPrefix(r.UserAgent(), consoleAgent) {
		return
	}
	entry := wireEntry{Method: r.Method, Path: path, Params: sent, Status: out.status}
	if out.json {
		entry.Reply = firstItems(out.body)
	}
	// Encode makes one write, so that processes can share the file.
	if err := json.NewEncoder(l.file).Encode(entry); err != nil {
		slog.Error("the wire log could not be written", "error", err)
	}
}

// firstItems shortens a list reply and leaves any other as it is.
func firstItems(body []byte) []byte {
	var list page[json.RawMessage]
	if json.Unmarshal(body, &list) != nil || len(list.Data) <= loggedItems {
		return body
	}
	list.Data = list.Data[:loggedItems]
	return encode(list, nil).body
}

func (l *wireLog) close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
