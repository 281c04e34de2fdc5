package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
)

func TestTheManualHasEveryCommandFlagAndVariable(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("../docs/configuration.md")
	expect.NoError(t, err)
	help := func(args ...string) string {
		output, err := harness.Command(t, nil, append(args, "--help")...).Output()
		expect.NoError(t, err)
		return string(output)
	}
	commands := regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(help(), -1)
	expect.Equal(t, "finds the commands", len(commands) > 5, true)
	for _, found := range commands {
		name, text := found[1], help(found[1])
		_, section, documented := strings.Cut(string(content), "\n## `"+name+"`\n")
		section, _, _ = strings.Cut(section, "\n## ")
		if !documented {
			t.Errorf("the manual has no section on %s", name)
		}
		// Every command has --help and --version, which the manual gives once.
		section += "`--help` `--version`"
		for _, flag := range regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(text, -1) {
			expect.Contains(t, "the section on "+name, section, "`"+flag[1]+"`")
		}
		for _, variable := range regexp.MustCompile(`(DECORT|CONSOLE_SIM|CONSOLE_DOCTOR)_\w+`).FindAllString(text, -1) {
			expect.Contains(t, "the manual", string(content), "`"+variable+"`")
		}
	}
}
