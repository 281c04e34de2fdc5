package balancer

import (
	"maps"
	"testing"
)

func FuzzSysctl(f *testing.F) {
	f.Add("# tuning\nnet.ipv4.tcp_rmem = 4096\t87380 # bytes\n; old\nnet.ipv4.ip_local_reserved_ports=80,443, vm.swappiness=\"0\"")
	f.Add("vm.swappiness=1\nfs.file-max")
	f.Fuzz(func(t *testing.T, text string) {
		if settings, err := parseSysctl(text); err == nil {
			if again, err := parseSysctl(formatSysctl(settings)); err != nil || !maps.Equal(again, settings) {
				t.Fatalf("%q is %q, which reads back as %q, %v", text, settings, again, err)
			}
		}
	})
}
