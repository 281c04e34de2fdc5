package decort

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// readsBack fails unless what is decoded from a reply survives the JSON in which a
// job stores it. With takesAll, no JSON may be refused.
func readsBack[T any](t *testing.T, reply []byte, takesAll bool) {
	var first, second T
	if err := json.Unmarshal(reply, &first); err != nil {
		if takesAll && json.Valid(reply) {
			t.Fatalf("%T refuses %s: %v", first, reply, err)
		}
		return
	}
	stored, err := json.Marshal(first)
	if err == nil {
		err = json.Unmarshal(stored, &second)
	}
	if err != nil || !cmp.Equal(first, second, cmpopts.EquateEmpty()) {
		t.Fatalf("%s is %#v, stored as %s, which reads as %#v, %v", reply, first, stored, second, err)
	}
}

func FuzzLenientDecoders(f *testing.F) {
	for _, seed := range []string{
		`null`, `7`, `"7"`, `[7, "8", {"id": 9}, [10], null]`, `{"id": 7, "name": "app", "computes": 2}`,
		`{"a": 1, "b": {"c": [true]}, "d": "\""}`,
		`"[{\"vm.swappiness\": 1}]"`, `["workersGroupName=w", "tier=web"]`, `[0, "1-3", "\u0034"]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reply := []byte(strings.ToValidUTF8(text, ""))
		readsBack[PoolName](t, reply, true)
		readsBack[VGPURef](t, reply, true)
		readsBack[Sysctl](t, reply, true)
		readsBack[Tags](t, reply, false)
		readsBack[Labels](t, reply, false)
		readsBack[RelatedVMs](t, reply, false)
		readsBack[CPUList](t, reply, false)
		readsBack[ServiceGroupSummary](t, reply, false)
	})
}

func FuzzIDInAnyForm(f *testing.F) {
	f.Add(5001, "shop-prod")
	f.Fuzz(func(t *testing.T, id int, name string) {
		quoted, _ := json.Marshal("the " + name) // any string can be
		for _, form := range []string{`%[1]d`, `"%[1]d"`, `[%d, %s]`, `[%[2]s, "%[1]d"]`, `{"id": %d, "name": %s}`} {
			if reply := fmt.Sprintf(form, id, quoted); idIn([]byte(reply)) != ID(id) {
				t.Fatalf("%s gives %d", reply, idIn([]byte(reply)))
			}
		}
	})
}

// FuzzWords has the controller quote a secret of several lines in the ways that it might.
func FuzzWords(f *testing.F) {
	f.Add("bad userdata: ", "#cloud-config\npassword: ", "\nhostname: web")
	f.Add("", `"да" <&> '`, "\\\t")
	f.Fuzz(func(t *testing.T, said, before, after string) {
		const password = "s3cr3t"
		secret := before + password + after
		if !utf8.ValidString(secret) || strings.Contains(strings.ToValidUTF8(said, ""), password) {
			return
		}
		asJSON, _ := json.Marshal(secret) // any string can be
		asPython := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, "'", `\'`).Replace(secret)
		for _, quote := range []string{secret, string(asJSON), asPython} {
			body, _ := json.Marshal(said + " " + quote)
			if words := wordsOf(body, []string{secret}); strings.Contains(words, password) ||
				!utf8.ValidString(words) || len(words) > maxWords+len("…") {
				t.Fatalf("%s is reported as %q", body, words)
			}
		}
	})
}
