package decort

import "encoding/json"

// Tags are a VM's keys and values.
type Tags map[string]string

// UnmarshalJSON reads values of any JSON type as text, since cloudbroker does not promise strings.
func (t *Tags) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	*t = make(Tags, len(values))
	for key, value := range values {
		(*t)[key] = unquote(value)
	}
	return nil
}
