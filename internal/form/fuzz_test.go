package form

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/crypto/ssh"

	"decort-console/internal/i18n"
)

type declaration[T any] func(f *Form, into *T, name string, label i18n.Key) *Input[T]

// fuzzField holds a field to what all must do: a refusal names its cause, and a value that is taken is sound
// and reads back unchanged from the way that a form shows it.
func fuzzField[T any](f *testing.F, declare declaration[T], sound func(typed string, value T) bool, seeds ...string) {
	read := func(input url.Values) (value T, in *Input[T]) {
		in = declare(New(input), &value, "field", "Name").Optional()
		return value, in
	}
	if _, in := read(url.Values{"field": seeds[:1]}); !in.OK() {
		f.Fatalf("the first seed is refused: %v", in.Field.Error)
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		value, in := read(url.Values{"field": {typed}})
		if in.Field.Error.Key == "This value cannot be used." {
			t.Fatalf("%q is refused with no cause", typed)
		}
		if !in.OK() {
			return
		}
		if !sound(typed, value) {
			t.Fatalf("%q is taken as %#v", typed, value)
		}
		shown := in.format(value)
		if again, in := read(url.Values{"field": shown}); !in.Field.Error.IsZero() ||
			!cmp.Equal(again, value, cmpopts.EquateEmpty()) {
			t.Fatalf("%q is shown as %q, which reads as %#v: %v", typed, shown, again, in.Field.Error)
		}
	})
}

func numeric(declare func(*Form, *int, string, i18n.Key) Number) declaration[int] {
	return func(f *Form, into *int, name string, label i18n.Key) *Input[int] {
		return declare(f, into, name, label).Input
	}
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

func all[T any](items []T, sound func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !sound(item) })
}

func distinct(items []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(items)))) == len(items)
}

// zeroOnlyIfTyped holds if a size is not negative, and is not rounded down to nothing.
func zeroOnlyIfTyped(typed string, size int) bool {
	return size > 0 || size == 0 && strings.Trim(digitsOf(typed), "0") == ""
}

func FuzzSize(f *testing.F) {
	fuzzField(f, numeric((*Form).Size), zeroOnlyIfTyped, "1,5 ГБ", "4 096", "4,096 MB", "0.125g", "2047 TB", "-1")
}

func FuzzDiskSize(f *testing.F) {
	fuzzField(f, numeric((*Form).DiskSize), zeroOnlyIfTyped, "1.5 TiB", "20", "2048мб", "512 MB")
}

var zeroFraction = regexp.MustCompile(`[.,]00?$`)

func FuzzInt(f *testing.F) {
	fuzzField(f, numeric((*Form).Int), func(typed string, n int) bool {
		exact, _ := new(big.Int).SetString(digitsOf(zeroFraction.ReplaceAllString(clean(typed), "")), 10)
		return exact.CmpAbs(big.NewInt(int64(n))) == 0 && (n == 0 || n < 0 == strings.ContainsAny(typed, "-−"))
	}, "1\u00a0000 000", "-12", "+007", "1 00", "9223372036854775808", "1e3")
}

func FuzzPorts(f *testing.F) {
	fuzzField(f, (*Form).Ports, func(_ string, p Ports) bool {
		return 1 <= p.First && p.First <= p.Last && p.Last <= MaxPort
	},
		"8000 – 8010", "80", "1..65535", "22:22", "0", "90-80", "65536")
}

func FuzzIP(f *testing.F) {
	fuzzField(f, (*Form).IP, func(_ string, ip string) bool {
		return strings.Count(ip, ".") == 3 && !strings.Contains(ip, ":") && netip.MustParseAddr(ip).String() == ip
	}, " 192.168.1.10\r\n", "010.0.0.1", "::ffff:10.0.0.1", "10.0.0")
}

func FuzzCIDR(f *testing.F) {
	fuzzField(f, (*Form).CIDR, func(_ string, cidr string) bool {
		first, _, _ := strings.Cut(cidr, "/")
		return Inside(cidr)(first) == nil && netip.MustParsePrefix(cidr).Masked().Addr().String() == first
	}, "192.168.1.0 / 24", "10.0.0.5/8", "0.0.0.0/0", "fd00::/8")
}

func FuzzMAC(f *testing.F) {
	fuzzField(f, (*Form).MAC, func(typed, mac string) bool {
		return len(mac) == len("52:54:00:12:34:56") && mac == strings.ToLower(mac) &&
			strings.ReplaceAll(digitsOf(mac), "0", "") == strings.ReplaceAll(digitsOf(typed), "0", "")
	}, "52-54-00-AB-CD-EF", "5254.0012.3456", "52:54:00:12:34")
}

func FuzzWords(f *testing.F) {
	fuzzField(f, (*Form).Words, func(_ string, words []string) bool {
		return distinct(words) && all(words, func(word string) bool {
			return len(strings.Fields(word)) == 1 && !strings.ContainsAny(word, ",;")
		})
	}, "\ufeffa, b;c\r\nд\u00a0a", ",;", "a\x00")
}

func FuzzAssignments(f *testing.F) {
	declare := func(f *Form, into *[]string, name string, label i18n.Key) *Input[[]string] {
		return f.Assignments(into, name, label, func(string, string) error { return nil })
	}
	fuzzField(f, declare, func(_ string, items []string) bool {
		var keys []string
		for _, item := range items {
			key, _, found := strings.Cut(item, "=")
			keys = append(keys, key)
			if !found || strings.Contains(item, "\n") {
				return false
			}
		}
		return distinct(keys)
	}, "owner = Анна Петрова, Москва ярус=1;\r\nrole=a=b\nspot=", "a=1 a=2", "a=1, a=1", "tier", "a=b, ;")
}

func testKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) }

func FuzzSSHKeys(f *testing.F) {
	public, err := ssh.NewPublicKey(testKey().Public())
	if err != nil {
		f.Fatal(err)
	}
	key := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))
	fuzzField(f, (*Form).SSHKeys, func(typed string, keys []string) bool {
		return !strings.Contains(typed, "PRIVATE KEY") && distinct(keys) && all(keys, func(key string) bool {
			_, _, _, rest, err := ssh.ParseAuthorizedKey([]byte(key))
			return err == nil && len(rest) == 0 && !strings.ContainsAny(key, "\r\n")
		})
	}, "\ufeff# mine\r\n"+key+" Анна\r\n\r\nno-pty "+key, key+"\n"+key, key[:40], "-----BEGIN OPENSSH PRIVATE KEY-----")
}

func FuzzCertificates(f *testing.F) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(nil, template, template, testKey().Public(), testKey())
	if err != nil {
		f.Fatal(err)
	}
	one := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	fuzzField(f, (*Form).Certificates, func(typed, certificates string) bool {
		return strings.Count(certificates, "-----BEGIN CERTIFICATE-----") == max(strings.Count(typed, "-----BEGIN "), 1) &&
			x509.NewCertPool().AppendCertsFromPEM([]byte(certificates))
	}, "subject=x\r\n"+strings.ReplaceAll(one+one, "\n", "\r\n    "), one, one+one[:100],
		strings.ReplaceAll(one, "CERTIFICATE", "X509 CERTIFICATE"))
}

func FuzzDate(f *testing.F) {
	fuzzField(f, (*Form).Date, func(typed string, day time.Time) bool {
		return day.Equal(day.Truncate(24*time.Hour)) && strings.Contains(typed, day.Format("2006"))
	}, "31.03.2026", "2026-3-1", "2026-02-30", "01/02/2026")
}

func FuzzMoment(f *testing.F) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		f.Fatal(err)
	}
	declare := func(f *Form, into *time.Time, name string, label i18n.Key) *Input[time.Time] {
		// A form shows whole seconds, and offsets in whole minutes, which those of local mean time were not.
		return f.Moment(into, name, label, berlin).Must(func(at time.Time) bool {
			return at.Nanosecond() == 0 && at.Year() >= 1900 && at.Year() <= 9999
		}, "Use a date and a time, such as 2026-03-31 02:00.")
	}
	fuzzField(f, declare, func(typed string, at time.Time) bool {
		hasOffset := strings.ContainsAny(typed[strings.Index(typed, ":"):], "zZ+-tT") // UTC and GMT have a T
		return hasOffset || strings.Contains(typed, at.Format(":04")) && strings.Contains(typed, at.Format("2006"))
	}, "31.03.2026, 2:00", "2026-03-29T02:30", "2026-10-25 02:30", "2026-03-31t02:00:00+03:00")
}

// FuzzJSON shows that the body of a curl line gives the values of the form that it was made from.
func FuzzJSON(f *testing.F) {
	type row struct{ Port int }
	type values struct {
		Name  string
		Start bool
		Words []string
		Rows  []row
	}
	read := func(body []byte) (v values, form *Form) {
		input, err := FromJSON(body)
		if err != nil {
			input = url.Values{"start": {"unreadable"}}
		}
		form = New(input)
		form.Text(&v.Name, "name", "Name").Default("web").Optional()
		form.Bool(&v.Start, "start", "Start").Default(true)
		form.Words(&v.Words, "words", "Tags").Optional()
		Rows(form, &v.Rows, "rows", "Ports", 0, 3, func(r *row) { form.Port(&r.Port, "port", "Port").Default(80) })
		return v, form
	}
	for _, seed := range []string{``, `{"name": "", "start": "no"}`,
		`{"words": ["a b", 7, null], "rows": [{"port": 22}, {}]}`, `{"start": "ON"}`, `[]`, `{} {}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		want, form := read(body)
		if !form.Valid() {
			return
		}
		object, _ := form.JSON()
		spelt, err := json.Marshal(object)
		if got, form := read(spelt); err != nil || !form.Valid() || !cmp.Equal(got, want, cmpopts.EquateEmpty()) {
			t.Fatalf("%s gives %+v, but is spelt %s, which gives %+v", body, want, spelt, got)
		}
	})
}
