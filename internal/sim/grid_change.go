package sim

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

func init() {
	read(cloudbroker, "grid/getSettings", "grid_id!:int", getGridSettings).since(V42)
	changesGrid("changeSettings", "id", "settings!:json", changeGridSettings)
	changesGrid("rename", "gid", "Name name", renameGrid)
	changesGrid("purgeLogs", "gid", "age!", purgeLogs)
	changesGrid("servicesRestart", "gid", "nid!:int", restartServices)
	changesGrid("checkVMs", "gid", "", func(_ *call, g *Grid) error { g.VMChecks++; return nil })
	changesGrid("setCpuAllocationParameter", "gridId", "strict_loose!:strict|loose", func(c *call, g *Grid) error {
		return g.set("cpu_allocation_parameter", strconv.Quote(c.str("strict_loose")))
	})
	changesGrid("setCpuAllocationRatio", "gridId", "ratio!:num", setsRatio("cpu_allocation_ratio"))
	changesGrid("setCpuAllocationRatioForVM", "gridId", "ratio!:num", setsRatio("cpu_allocation_ratio_vm"))
	changesGrid("setMemAllocationRatio", "gridId", "ratio!:num", setsRatio("mem_allocation_ratio"))

}

// changesGrid declares a write that names its grid by idParam.
func changesGrid(method, idParam, params string, change func(*call, *Grid) error) {
	write(cloudbroker, "grid/"+method, idParam+"!:int "+params, func(c *call) (any, error) {
		grid, err := c.grid(idParam)
		if err != nil {
			return nil, err
		}
		return true, change(c, grid)
	})
}

// The contract gives the settings no shape, so their keys are made up.
const seededGridSettings = `{
	"allowed_ports": [22, 80, 443],
	"cleanup_retention_days": 7,
	"cpu_allocation_parameter": "loose",
	"cpu_allocation_ratio": 4,
	"cpu_allocation_ratio_vm": 2.5,
	"mem_allocation_ratio": 1.25,
	"health_checks": true,
	"metrics_url": "https://metrics:%[2]s@metrics.%[1]s.example.com",
	"ntp_servers": ["ntp1.%[1]s.example.com", "ntp2.%[1]s.example.com"],
	"registry": {"server": "registry.%[1]s.example.com", "username": "platform", "password": "%[3]s"}
}`

func (s *seeder) seedGridSettings() {
	for _, g := range s.Grids.All() {
		g.Settings = fmt.Sprintf(seededGridSettings, g.Code, secretOf("metrics", g.ID), secretOf("registry", g.ID))
	}
}

// Setting returns the JSON of one of the grid's top-level settings, or "".
func (g *Grid) Setting(key string) string { return string(g.settings()[key]) }

func (g *Grid) settings() map[string]json.RawMessage {
	settings := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(g.Settings), &settings) // a grid may have none
	return settings
}

func (g *Grid) set(key, value string) error {
	settings := g.settings()
	settings[key] = json.RawMessage(value)
	encoded, err := json.Marshal(settings)
	if err == nil {
		g.Settings = string(encoded)
	}
	return err
}

func getGridSettings(c *call) (any, error) {
	grid, err := c.grid("grid_id")
	if err != nil {
		return nil, err
	}
	return grid.settings(), nil
}

// changeGridSettings keeps nothing of the old settings.
func changeGridSettings(c *call, g *Grid) error {
	var settings map[string]json.RawMessage
	if json.Unmarshal([]byte(c.str("settings")), &settings) != nil || settings == nil {
		return badRequest("settings should be an object")
	}
	g.Settings = c.str("settings")
	return nil
}

func setsRatio(key string) func(*call, *Grid) error {
	return func(c *call, g *Grid) error {
		ratio, _ := strconv.ParseFloat(c.str("ratio"), 64) // admit has checked it
		if ratio <= 0 {
			return badRequest("ratio should be above 0")
		}
		return g.set(key, strconv.FormatFloat(ratio, 'f', -1, 64))
	}
}

// renameGrid reads the name as the ancestor spells it, and not as the SDK does.
func renameGrid(c *call, g *Grid) error {
	if err := checkName(c.str("name")); err != nil {
		return err
	}
	g.Name = c.str("name")
	return nil
}

var (
	logAge   = regexp.MustCompile(`^-(\d{1,4})([hdw])$`)
	ageUnits = map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day}
)

func purgeLogs(c *call, g *Grid) error {
	parts := logAge.FindStringSubmatch(c.str("age"))
	if parts == nil {
		return badRequest("age should be like -1h or -1w")
	}
	count, _ := strconv.Atoi(parts[1]) // the pattern has checked it
	g.LogsPurgedTo = c.now.Add(-time.Duration(count) * ageUnits[parts[2]])
	return nil
}

func restartServices(c *call, g *Grid) error {
	node := c.Nodes.Get(c.int("nid"))
	if node == nil || node.Grid != g {
		return missing("node", c.int("nid"))
	}
	g.Restarted = append(g.Restarted, node)
	return nil
}
