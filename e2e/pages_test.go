package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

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
			inModes(t, "", func(t *testing.T, s session) {
				visits, seen, queue := map[string]int{}, map[string]bool{}, []string{"/" + s.mode}
				for ; len(queue) > 0; queue = queue[1:] {
					r := s.get(queue[0])
					if r.status != http.StatusOK {
						t.Errorf("%s: status %d: %s", queue[0], r.status, r.text())
					}
					lacks(t, queue[0], r.body, secretMark, "%!")
					if broken := r.find(".block .notice.bad"); broken.Length() > 0 {
						t.Errorf("%s has a panel that failed: %s", queue[0], broken.Text())
					}
					if strings.Count(r.at.Path, "/") <= 3 && r.at.Path != "/"+s.mode {
						lacks(t, "the JSON of "+queue[0], s.get("/api/v1"+queue[0]).expect(http.StatusOK).body, secretMark)
					}
					r.find("a[href^='/" + s.mode + "']:not([data-handout]), form[data-action]").Each(func(_ int, link *goquery.Selection) {
						path := link.AttrOr("href", link.AttrOr("action", ""))
						shape := digits.ReplaceAllString(path, "0")
						if !seen[path] && visits[shape] < perShape && !strings.Contains(path, "sort=") && !strings.Contains(path, "format=") {
							seen[path], visits[shape], queue = true, visits[shape]+1, append(queue, path)
						}
					})
				}
				if len(seen) < 30 {
					t.Errorf("only %d pages were reached", len(seen))
				}
				equal(t, "writes made by reading", s.writes(), nil)
				s.keptToItsAPIGroup()
			}, version(v))
		})
	}
}
