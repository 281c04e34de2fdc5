package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// twoArrays is a configuration with secrets at several depths, under names of several sorts.
const twoArrays = `{"protocol": "iscsi", "serial": 9007199254740993, "user_password": "s3cr3t-top", "odd": "s3cr3t-odd", "url": "https://u:s3cr3t-url@192.0.2.1",
	"credentials": {"name": "s3cr3t-inner"}, "arrays": [{"host": "a", "pwd": "s3cr3t-a"}, {"host": "b", "pwd": "s3cr3t-b"}],
	"pools": [{"name": "cold", "token": "s3cr3t-cold"}]}`

func withTwoArrays(c *sim.Cloud) {
	c.SEP(archiveSEP).Config = nil
	_ = json.Unmarshal([]byte(twoArrays), &c.SEP(archiveSEP).Config)
}

func configHas(fields map[string]string) func(testing.TB, *sim.Cloud) {
	return func(t testing.TB, c *sim.Cloud) {
		for field, want := range fields {
			expect.Equal(t, field, string(c.SEP(archiveSEP).Config[field]), want)
		}
	}
}

func TestSEPConfig(t *testing.T) {
	const pools = `"pools": [{"name": "cold", "token": "********"}]`
	configure := func(name, config string) harness.ActionCase {
		return harness.ActionCase{Name: name, Do: "seps/dc1-archive/configure", Arrange: withTwoArrays,
			Input: fmt.Sprintf(`{"config": %q}`, config)}
	}
	set := func(name, input string) harness.ActionCase {
		return harness.ActionCase{Name: name, Do: "seps/dc1-archive/set-field", Arrange: withTwoArrays, Input: input}
	}
	gives := func(c harness.ActionCase, store string, fields map[string]string) harness.ActionCase {
		c.Writes, c.Then = []string{"sep/configValidate", store}, configHas(fields)
		return c
	}
	refused := func(c harness.ActionCase, words string) harness.ActionCase { c.Refused = words; return c }
	failsValidation := func(c harness.ActionCase, words string, faults ...sim.Fault) harness.ActionCase {
		c.Fails, c.Faults = words, faults
		c.Then = configHas(map[string]string{"protocol": `"iscsi"`,
			"pools": `[{"name": "cold", "token": "s3cr3t-cold"}]`})
		return c
	}
	harness.RunActions(t, asAdmin(
		gives(configure("each secret follows its item",
			`{"arrays": [{"host": "b", "pwd": "********"}, {"host": "a", "pwd": "********"}],
			"pools": [{"name": "new"}, {"name": "cold", "usage_limit": 5, "token": "********"}], "user_password": "s3cr3t-next"}`), "sep/configInsert",
			map[string]string{"arrays": `[{"host":"b","pwd":"s3cr3t-b"},{"host":"a","pwd":"s3cr3t-a"}]`,
				"user_password": `"s3cr3t-next"`, "odd": "",
				"pools": `[{"name":"new"},{"name":"cold","token":"s3cr3t-cold","usage_limit":5}]`}),
		refused(configure("a mask in an unknown item", `{"arrays": [{"host": "c", "pwd": "********"}], `+pools+`}`),
			"config: The mask at arrays[0].pwd"),
		refused(configure("a mask under a new name", `{"password": "********", `+pools+`}`),
			"config: The mask at password"),
		refused(configure("a mask half typed over", `{"user_password": "******x", `+pools+`}`),
			"config: The mask at user_password"),
		refused(configure("broken JSON", "{\n\"a\": 1,\n\"b\": s3cr3t}"),
			"config: This is not valid JSON. Look at line 3."),
		refused(configure("not an object", `[1]`), "config: Use a JSON object"),
		refused(configure("no change", twoArrays), "nothing to change"),
		failsValidation(configure("an invalid one is not stored", `{"protocol": "fc"}`), "Config is not valid"),
		failsValidation(configure("false means invalid", `{`+pools+`}`), "false",
			sim.Fault{Path: "sep/configValidate", Status: http.StatusOK, Body: "false"}),
		failsValidation(configure("a refusal that quotes a secret", `{`+pools+`}`), "cannot use",
			sim.Fault{Path: "sep/configValidate", Status: 400, Body: `"cannot use s3cr3t-cold"`}),

		gives(set("a password", `{"field": "user_password", "value": "s3cr3t next "}`), "sep/configFieldEdit",
			map[string]string{"user_password": `"s3cr3t next "`, "odd": `"s3cr3t-odd"`}),
		gives(set("a number keeps its type", `{"field": "serial", "type": "", "value": "65 536"}`),
			"sep/configFieldEdit", map[string]string{"serial": "65536"}),
		gives(set("a new flag", `{"field": "thin", "type": "bool", "value": "True"}`), "sep/configFieldEdit",
			map[string]string{"thin": "true"}),
		gives(set("a list with a mask", `{"field": "arrays", "value": "[{\"host\": \"b\", \"pwd\": \"********\"}]"}`),
			"sep/configFieldEdit",
			map[string]string{"arrays": `[{"host":"b","pwd":"s3cr3t-b"}]`}),
		refused(set("the mask alone", `{"field": "user_password", "value": "********"}`), "nothing to change"),
		refused(set("the wrong type", `{"field": "serial", "value": "1.5"}`),
			"value: This is not a value of the chosen type"),
		failsValidation(set("a field is validated too", `{"field": "pools", "value": "[]"}`), "Config is not valid"),
	))
}

func TestSEPConfigIsEditedAsItIsShown(t *testing.T) {
	t.Parallel()
	harness.InModes(t, "admin", func(t *testing.T, s harness.Session) {
		s.Sim.With(withTwoArrays)
		path := s.Path("seps/" + archiveSEP)
		tab, form := s.Get(path+"?tab=config"), s.Get(path+"/configure")
		expect.Contains(t, "the tab", tab.Text(), "iscsi", "********")
		expect.Lacks(t, "the pages", tab.Body+form.Body+s.Get("/api/v1"+path).Body+
			s.Get(path+"/set-field?"+url.Values{"field": {"arrays"}}.Encode()).Body, harness.SecretMark)

		edited := strings.Replace(form.Find("textarea[name=config]").Text(), "iscsi", "fc", 1)
		s.Run("/api/v1"+path+"/configure", fmt.Sprintf(`{"config": %q}`, edited))
		s.Sim.With(func(c *sim.Cloud) {
			configHas(map[string]string{"protocol": `"fc"`, "serial": "9007199254740993",
				"user_password": `"s3cr3t-top"`, "odd": `"s3cr3t-odd"`,
				"url": `"https://u:s3cr3t-url@192.0.2.1"`, "credentials": `{"name":"s3cr3t-inner"}`})(t, c)
		})
		expect.Contains(t, "the download", s.Get(path+"/config").Expect(http.StatusOK).Body,
			`"user_password": "s3cr3t-top"`)
	})
}
