package form

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"decort-console/internal/i18n"
)

// pasted maps a text to the value as its field then shows it, or to "!" and words of the refusal.
type pasted map[string]string

func checkPasted[T any](t *testing.T, declare declaration[T], cases pasted) {
	t.Helper()
	for text, want := range cases {
		var value T
		in := declare(New(url.Values{"field": {text}}), &value, "field", "Name")
		cause, refused := strings.CutPrefix(want, "!")
		switch {
		case !in.OK() && (!refused || !strings.Contains(in.Field.Error.Error(), cause)):
			t.Errorf("%q is refused with %q, want %q", text, in.Field.Error.Error(), want)
		case in.OK() && strings.Join(in.format(value), "|") != want:
			t.Errorf("%q is taken as %q, want %q", text, in.format(value), want)
		}
	}
}

func TestPastedAddresses(t *testing.T) {
	const ip, network, mac = "10.9.0.5", "10.9.0.0/24", "52:54:00:ab:0c:ef"
	checkPasted(t, (*Form).IP, pasted{
		"10.9.0.5/24": ip, "10.9.0.5/32": ip, "10.9.0.5(Preferred)": ip, "10.9.0.5(Основной)": ip, "10,9,0,5": ip,
		"\u202a10.9.0.5\u202c\u200b": ip,
		"10.9.0.0/24":                "!a network", "10.9.0.5:22": "!without a port", "010.009.000.005": "!leading zeros",
		"10.9.0.256": "!0 to 255", "fe80::1": "!IPv6", "10.9.0": "!such as",
	})
	checkPasted(t, (*Form).CIDR, pasted{
		"10.9.0.0/255.255.255.0": network, "10.9.0.0 255.255.255.0": network, "10.9.0.0\t24": network,
		"10.9.0.0  netmask 255.255.255.0": network, "10.9.0.0 0.0.0.255": network, `10.9.0.0\24`: network,
		"10.9.0.0 / 24": network, "0.0.0.0 0.0.0.0": "0.0.0.0/0", "10.9.0.5 255.255.255.255": "10.9.0.5/32",
		"10.9.0.5 255.255.255.0": "!The network is 10.9.0.0/24", "10.9.0.0 255.0.255.0": "!not a mask",
		"10.9.0.0": "!length or mask", "0.0.0.0 255.255.255.255": "!access list", "10.9.0.0/33": "!such as",
	})
	checkPasted(t, (*Form).HostNetwork, pasted{
		"10.9.0.0/24": network, "127.0.0.0/24": "!loopback", "169.254.1.0/24": "!link-local", "239.0.0.0/24": "!multicast",
		"64.0.0.0/2": "!127.0.0.0/8",
	})
	checkPasted(t, (*Form).MAC, pasted{
		"52-54-00-AB-0C-EF": mac, "5254.00ab.0cef": mac, "5254-00ab-0cef": mac, "525400-ab0cef": mac,
		"52:54:0:ab:c:ef": mac, "52 54 00 AB 0C EF": mac, "52–54–00–ab–0c–ef": mac,
		"192.168.100.200": "!such as", "52:54:00:аb:0с:еf": "!Cyrillic",
	})
}

func TestPastedNumbers(t *testing.T) {
	checkPasted(t, numeric((*Form).Int), pasted{
		"4.0": "4", "4,00": "4", "1 000,00": "1000", "1,000,000": "1000000", "1,000.00": "1000", "−1": "-1",
		"1,000": "!thousands or a fraction", "4.000": "!thousands or a fraction", "1.5": "!whole number",
		"99999999999999999999": "!too large",
	})
	checkPasted(t, numeric((*Form).Size), pasted{
		"4194304 kB": "4 GB", "4194304Ki": "4 GB", "4,194,304 KB": "4 GB", "4 294 967 296 байт": "4 GB",
		"4294967296 bytes": "4 GB", "4 Гбайт": "4 GB", "4 Гб.": "4 GB", "4,096.00 MB": "4 GB",
		"4025436 kB": "!whole number of MB",
	})
	checkPasted(t, (*Form).Ports, pasted{
		"8000:8010": "8000-8010", "8080:80": "!mapping", "80/tcp": "!protocol", "80, 443": "!one port or one range",
	})
	checkPasted(t, (*Form).Bool, pasted{"Да": "true", "ИСТИНА": "true", "нет": "false", "ЛОЖЬ": "false", "y": "true"})
}

func TestPastedTimes(t *testing.T) {
	const day, moment = "2026-03-31", "2026-03-31T14:00:00+03:00"
	checkPasted(t, (*Form).Date, pasted{
		"2026/03/31": day, "31/03/2026": day, "3/31/2026": day, "31-03-2026": day, "2026.03.31": day,
		"31.03.2026 г.": day, "31.03.2026 0:00:00": day, "\u200e31.\u200e03.\u200e2026": day, "4/4/2026": "2026-04-04",
		"01.02.2026": "2026-02-01", "01/02/2026": "!day or the month", "31.03.26": "!four digits",
		"30.02.2026": "!no such day", "03.31.2026": "!no such day", "31.03.2026 14:00": "!such as",
	})
	moscow, err := time.LoadLocation("Europe/Moscow")
	if err != nil {
		t.Fatal(err)
	}
	checkPasted(t, func(f *Form, into *time.Time, name string, label i18n.Key) *Input[time.Time] {
		return f.Moment(into, name, label, moscow)
	}, pasted{
		"3/31/2026 2:00 PM": moment, "31.03.2026 г., 14:00": moment, "2026-03-31 11:00 UTC": moment,
		"2026-03-31T11:00Z": moment, "2026-03-31 14:00:00+03": moment, "2026-03-31 13:00:00 +0200": moment,
		"2026-03-31T11:00:00.000Z": moment, "2026-03-31 14:00 UTC+3": moment,
		"01/02/2026 14:00": "!day or the month", "2026-03-31": "!and a time", "2026-03-31 14:00 PM": "!and a time",
		"2026-03-31 14:00 CST": "!and a time",
	})
	checkPasted(t, (*Form).Zone, pasted{
		"Europe/Moscow (MSK, +0300)": "Europe/Moscow", "msk": "Europe/Moscow", "МСК": "Europe/Moscow",
		"UTC+3": "!An offset", "(UTC+03:00) Moscow": "!An offset", "+03:00": "!An offset",
	})
}

func TestPastedLists(t *testing.T) {
	checkPasted(t, func(f *Form, into *[]string, name string, label i18n.Key) *Input[[]string] {
		return f.Assignments(into, name, label, func(string, string) error { return nil })
	}, pasted{
		"role\tweb\r\nowner\tАнна Петрова\r\n": "role=web|owner=Анна Петрова", "a=1\tb=2": "a=1|b=2",
		"role\tweb\tprod": "!key=value",
	})
	checkPasted(t, (*Form).Ints, pasted{"0-3,8": "0|1|2|3|8", "4 – 5": "4|5", "3-1": "!whole number", "0-9999": "!at most"})
	checkPasted(t, (*Form).Email, pasted{
		"Анна Петрова <anna@example.com>": "anna@example.com", "mailto:anna@example.com": "anna@example.com",
		"a@example.com, b@example.com": "!such as",
	})
	checkPasted(t, (*Form).Emails, pasted{
		`"Petrova, Anna" <a@example.com>; Marat S. <m@example.com>, o@example.com`: "a@example.com|m@example.com|o@example.com",
	})
	checkPasted(t, (*Form).Keys, pasted{"#101, #102\u200b\r\n103": "101|102|103"})
}

func TestPastedSSHKeys(t *testing.T) {
	public, err := ssh.NewPublicKey(testKey().Public())
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKIXPublicKey(testKey().Public())
	if err != nil {
		t.Fatal(err)
	}
	blob := base64.StdEncoding.EncodeToString(public.Marshal())
	key := "ssh-ed25519 " + blob
	putty := func(headers string) string {
		return fmt.Sprintf("---- BEGIN SSH2 PUBLIC KEY ----\r\n%s%s\r\n%s\r\n---- END SSH2 PUBLIC KEY ----\r\n",
			headers, blob[:64], blob[64:])
	}
	checkPasted(t, (*Form).SSHKeys, pasted{
		putty(""): key, putty("Comment: \"anna's key\"\r\n"): key + " anna's key",
		putty("Subject: a\r\nComment: two \\\r\nlines\r\n") + key + " b":       key + " two lines|" + key + " b",
		string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})): key,
		key[:40] + "\n" + key[40:] + " anna\n" + key + " b":                    key + " anna|" + key + " b",
		"ssh-ed25519\n" + blob: key,
		"  - " + key:           key, `"` + key + ` anna"`: key + " anna",
		"ssh-ed25519\u00a0" + blob:      key,
		`from="10.0.0.1",no-pty ` + key: `from="10.0.0.1",no-pty ` + key,
		"example.com " + key:            "!known_hosts", key + " anna " + key: "!two keys",
		ssh.FingerprintSHA256(public): "!fingerprint", `C:\Users\anna\.ssh\id_ed25519.pub`: "!name of a file",
		putty("")[:70]: "!cut short", key + "\n" + key[:40]: "!Line 2",
	})
}

func TestPastedCertificates(t *testing.T) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(nil, template, template, testKey().Public(), testKey())
	if err != nil {
		t.Fatal(err)
	}
	one := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	encode := base64.StdEncoding.EncodeToString
	checkPasted(t, (*Form).Certificates, pasted{
		strings.ReplaceAll(one+one, "\n", " "): one + one, `"` + strings.ReplaceAll(one, "\n", `\n`) + `"`: one,
		encode([]byte(one)): one, encode(der): one,
		encode([]byte(one + "-----BEGIN PRIVATE KEY-----")): "!private key", one[:100]: "!cut short",
		one[:100] + "\n" + one: "!cut short", "hello": "!PEM format",
	})
}
