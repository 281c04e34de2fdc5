package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAListOfVMsTellsOnlyTheIDsOfTheirDisks(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		disks, vms := s.VM("db-01").Disks, "/api/v1/"+s.Mode+"/vms"
		expect.Contains(t, "the list", s.Get(vms+"?q=db-01").Expect(http.StatusOK).Body,
			fmt.Sprintf(`"disks":[{"id":%d},{"id":%d}],"totalDisksSize":540`, disks[0].ID, disks[1].ID))
		expect.Contains(t, "the VM", s.Get("/api/v1"+s.Path("vms/db-01")).Body, `"name":"db-01-data"`, `"sizeMax":500`)
	})
}

func TestPagesNamePoolsAndScriptsKeepTheirKeys(t *testing.T) {
	m := newRemembering(t, passingEvery(time.Hour))
	m.news() // for a sample of use
	olga, anna := m.World.Session(m.SignedIn(sim.Admin), "admin"), m.World.Session(m.SignedIn(sim.Tenant), "user")
	pool := m.VM("web-01").Disks[0].Pool
	key, named := fmt.Sprintf("sep%d_%s", pool.SEP.ID, pool.Name), pool.SEP.Name+" / "+pool.Name
	allowance := olga.Path(theAccount + "/allowance")
	expect.Contains(t, "a dry run", olga.Post("/api/v1"+allowance+"?dry_run=true", `{"pools": ["`+key+`"]}`).Body,
		`"after":"`+key+`"`)
	id := olga.Get(allowance).Send(url.Values{"pools": {key}})
	olga.Await(id, "succeeded")

	grid := fmt.Sprint("/admin/grids/", m.VM("web-01").Group.Grid.ID)
	for _, page := range []string{"/jobs/" + id, grid, olga.Path(theAccount), "/admin/usage"} {
		text := olga.Get(page).Expect(http.StatusOK).Text()
		expect.Contains(t, page, text, named)
		expect.Lacks(t, page, text, key)
	}
	for _, page := range []string{anna.Path(theAccount), "/user/usage"} {
		text := anna.Get(page).Expect(http.StatusOK).Text()
		expect.Contains(t, page, text, fmt.Sprintf("%s, on storage %d", pool.Name, pool.SEP.ID))
		expect.Lacks(t, page, text, key, pool.SEP.Name)
	}
}
