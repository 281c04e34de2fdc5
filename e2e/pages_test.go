package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

var digits = regexp.MustCompile(`\d+`)

// TestEveryLinkLeadsToAWholePage follows the links of the pages, a few of each shape, as a curious user would.
func TestEveryLinkLeadsToAWholePage(t *testing.T) {
	t.Parallel()
	const perShape = 2
	for _, v := range []sim.Version{sim.V388, sim.V42, sim.V46} {
		t.Run(string(v), func(t *testing.T) {
			t.Parallel()
			harness.InModes(t, "", func(t *testing.T, s harness.Session) {
				visits, seen, queue := map[string]int{}, map[string]bool{}, []string{"/" + s.Mode}
				for ; len(queue) > 0; queue = queue[1:] {
					r := s.Get(queue[0])
					if r.Status != http.StatusOK {
						t.Errorf("%s: status %d: %s", queue[0], r.Status, r.Text())
					}
					expect.Lacks(t, queue[0], r.Body, harness.SecretMark, "%!")
					if broken := r.Find(".block .notice.bad"); broken.Length() > 0 {
						t.Errorf("%s has a panel that failed: %s", queue[0], broken.Text())
					}
					if strings.Count(r.At.Path, "/") <= 3 && r.At.Path != "/"+s.Mode &&
						!strings.HasSuffix(r.At.Path, "/new") {
						expect.Lacks(t, "the JSON of "+queue[0], s.Get("/api/v1"+queue[0]).Expect(http.StatusOK).Body,
							harness.SecretMark)
					}
					r.Find("a[href^='/" + s.Mode + "']:not([data-handout], [data-export]), form[data-action]").
						Each(func(_ int, link *goquery.Selection) {
							path := link.AttrOr("href", link.AttrOr("action", ""))
							shape := digits.ReplaceAllString(path, "0")
							if !seen[path] && visits[shape] < perShape && !strings.Contains(path, "sort=") &&
								!strings.Contains(path, "format=") {
								seen[path], visits[shape], queue = true, visits[shape]+1, append(queue, path)
							}
						})
				}
				if len(seen) < 30 {
					t.Errorf("only %d pages were reached", len(seen))
				}
				expect.Equal(t, "writes made by reading", s.Writes(), nil)
				s.KeptToItsAPIGroup()
			}, harness.WithVersion(v))
		})
	}
}
