package resource

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"decort-console/internal/decort"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestRecordBytesIsCloseToTheHeapsOwnCount(t *testing.T) {
	for name, record := range map[string]string{
		"bare":   `{"id": 1, "name": "web-01"}`,
		"tagged": `{"id": 1, "name": "web-01", "tags": {"team": "payments", "patch": "at night"}}`,
		"full": `{"id": 1, "name": "web-01", "desc": "` + strings.Repeat("words ", 100) +
			`", "disks": [{"id": 1}, {"id": 2}, {"id": 3}],
			"interfaces": [{"netType": "VINS", "ipAddress": "10.0.9.177", "mac": "52:54:e0:8f:fa:b5"}]}`,
	} {
		before, records := liveHeap(), make([]decort.VM, 5000)
		for i := range records {
			if err := json.Unmarshal([]byte(record), &records[i]); err != nil {
				t.Fatal(err)
			}
		}
		measured := (liveHeap() - before) / len(records)
		if estimate := recordBytes(records); estimate < measured*9/10 || estimate > measured*5/4 {
			t.Errorf("%s: estimated %d bytes, measured %d", name, estimate, measured)
		}
	}
}
