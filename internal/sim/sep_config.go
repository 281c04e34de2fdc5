package sim

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func init() {
	read(cloudbroker, "sep/getConfig", "sep_id!:int",
		readSEP(func(_ *call, s *SEP) (any, error) { return s.Config, nil }))
	write(cloudbroker, "sep/configValidate", "sep_id!:int config!", changeSEP(func(c *call, s *SEP) error {
		_, err := c.sentSEPConfig(s)
		return err
	}))
	write(cloudbroker, "sep/configInsert", "sep_id!:int config!", changeSEP(insertSEPConfig))
	write(cloudbroker, "sep/configFieldEdit", "sep_id!:int field_name! field_type!:int|str|bool|list|dict field_value!",
		changeSEP(editSEPConfigField))
}

// A SEPConfig is a JSON object whose fields depend on the type of storage. Only "pools" means anything here.
type SEPConfig map[string]json.RawMessage

// Text returns a field that is a string, or "".
func (config SEPConfig) Text(field string) (text string) {
	_ = json.Unmarshal(config[field], &text)
	return text
}

type poolConfig struct {
	Name       string   `json:"name"`
	Types      []string `json:"types"`
	UsageLimit int      `json:"usage_limit"`
	URIs       []struct {
		IP   string `json:"ip"`
		Port int    `json:"port"`
	} `json:"uris"`
}

func (config SEPConfig) pools() (pools []poolConfig) {
	if json.Unmarshal(config["pools"], &pools) != nil {
		return nil
	}
	return pools
}

func (config SEPConfig) poolNames() []string {
	return each(config.pools(), func(p poolConfig) string { return p.Name })
}

func (config SEPConfig) pool(name string) poolConfig {
	if i := slices.Index(config.poolNames(), name); i >= 0 {
		return config.pools()[i]
	}
	return poolConfig{Name: name}
}

func parseSEPConfig(text string) (config SEPConfig, err error) {
	if json.Unmarshal([]byte(text), &config) != nil || config == nil {
		return nil, badRequest("config should be a JSON object")
	}
	return config, nil
}

// sentSEPConfig reads the call's config, and checks that it suits the SEP.
func (c *call) sentSEPConfig(s *SEP) (SEPConfig, error) {
	config, err := parseSEPConfig(c.str("config"))
	if err != nil {
		return nil, err
	}
	names := config.poolNames()
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, badRequest("Config is not valid: pools should be a list of pools, each with a name")
	}
	for _, name := range s.Pools {
		if !slices.Contains(names, name) && len(c.disksOn(s, name)) > 0 {
			return nil, badRequest("Config is not valid: pool %s holds disks and cannot be removed", name)
		}
	}
	return config, nil
}

func (s *SEP) configure(config SEPConfig) { s.Config, s.Pools = config, config.poolNames() }

// insertSEPConfig stores any object, as checking is the work of configValidate.
func insertSEPConfig(c *call, s *SEP) error {
	config, err := parseSEPConfig(c.str("config"))
	if err == nil {
		s.configure(config)
	}
	return err
}

func editSEPConfigField(c *call, s *SEP) error {
	value := json.RawMessage(c.str("field_value"))
	var err error
	switch c.str("field_type") {
	case "str":
		value, err = json.Marshal(c.str("field_value"))
	case "int":
		_, err = strconv.Atoi(string(value))
	case "bool":
		value = json.RawMessage(strings.ToLower(string(value)))
		err = json.Unmarshal(value, new(bool))
	case "list":
		err = json.Unmarshal(value, new([]json.RawMessage))
	case "dict":
		err = json.Unmarshal(value, new(SEPConfig))
	}
	if err != nil || !json.Valid(value) {
		return badRequest("field_value is not of type %s", c.str("field_type"))
	}
	config := maps.Clone(s.Config)
	config[c.str("field_name")] = value
	s.configure(config)
	return nil
}
