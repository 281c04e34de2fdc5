package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// renameAndTag gives VMs of the group production new names, and the tag "picked".
func renameAndTag(w *harness.World, names ...string) {
	w.Sim.With(func(c *sim.Cloud) {
		for i, name := range names {
			vm := c.VM([]string{"web-01", "web-02", "web-03", "db-01", "cache-01", "batch-01"}[i])
			vm.Name, vm.Tags = name, map[string]string{"picked": "Да"}
		}
	})
}

func TestListsAreSortedAsPeopleSort(t *testing.T) {
	w := harness.NewWorld(t)
	renameAndTag(w, "vm10", "Жук", "VM2", "ёж", "vm1", "Дом")
	for _, lang := range []string{"en", "ru"} {
		anna, want := w.As(sim.Tenant).With("Accept-Language", lang), []string{"vm1", "VM2", "vm10", "Дом", "ёж", "Жук"}
		expect.Equal(t, "ascending in "+lang, anna.Names(userAPI+"/vms?tag=picked&sort=name"), want)
		slices.Reverse(want)
		expect.Equal(t, "descending in "+lang, anna.Names(userAPI+"/vms?tag=picked&sort=-name"), want)
	}
}

func TestSearchTakesWhatIsPasted(t *testing.T) {
	harness.InModes(t, "", func(t *testing.T, s harness.Session) {
		s.Sim.With(func(c *sim.Cloud) {
			db := c.VM("db-01")
			db.NICs[0].MAC, db.Tags = "52:54:0d:ab:c9:0e", map[string]string{"Owner": "Анна П"}
		})
		api, ip := "/api/v1/"+s.Mode, s.VM("db-01").NICs[0].IP.String()
		for _, text := range []string{
			"52:54:0d:ab:c9:0e", "52-54-0D-AB-C9-0E", "5254.0dab.c90e", "5254-0dab-c90e", "52540DABC90E",
			"52:54:d:ab:c9:e", "ab:c9:0e", "owner = анна п", "OWNER=", `"db-01"`, "«db-01»",
			ip + "/24", ip + "/32", ip + ":22", "ubuntu@" + ip, "https://" + ip + ":8443/login",
		} {
			q := "?q=" + url.QueryEscape(text)
			expect.Contains(t, "the list for "+text, fmt.Sprint(s.Names(api+"/vms"+q)), "[db-01")
			expect.Contains(t, "the search for "+text, fmt.Sprint(s.Names(api+"/search"+q)), "[db-01")
		}
		expect.Equal(t, "by MAC", s.Names(api+"/vms?q=5254.0dab.c90e"), []string{"db-01"})
		expect.Equal(t, "by another value", len(s.Names(api+"/vms?q=owner%3Dnobody")), 0)
		expect.Contains(t, "the search box",
			s.With("X-Fragment", "palette").Get("/"+s.Mode+"/search?q=5254.0dab.c90e").Body, "db-01", "data-exact")
		expect.Contains(t, "a version in a name", fmt.Sprint(s.Names(api+"/search?q=24.04")), "Ubuntu 24.04")
	})
}

func TestSearchFindsARangeOfAddresses(t *testing.T) {
	w := harness.NewWorld(t)
	anna, ip := w.As(sim.Tenant), w.VM("db-01").NICs[0].IP.String()
	start := ip[:strings.LastIndex(ip, ".")+1]
	type vms struct {
		Items []struct {
			Name       string
			Interfaces []struct{ IPAddress string }
		}
	}
	var want []string
	for _, vm := range harness.Decode[vms](anna.Get(userAPI + "/vms?size=1000")).Items {
		if strings.Contains(fmt.Sprint(vm.Interfaces), "{"+start) {
			want = append(want, vm.Name)
		}
	}
	expect.Contains(t, "the range", fmt.Sprint(want), "db-01", "web-01")
	for _, text := range []string{start, start + "*", start + "0/24", start + "0 255.255.255.0"} {
		q := "?q=" + url.QueryEscape(text)
		expect.Equal(t, "the list for "+text, anna.Names(userAPI+"/vms"+q), want)
		expect.Contains(t, "the search for "+text, anna.Get(userAPI+"/search"+q).Body, want[0], `"kind":"vins"`)
	}
	expect.Equal(t, "calls for a name and for a whole address", listCalls(w, func() {
		expect.Lacks(t, "a name's list", anna.Get(userAPI+"/vms?q=db").Body, "as_of")
		expect.Lacks(t, "an address's list", anna.Get(userAPI+"/vms?q="+ip).Body, "as_of")
	}), 2)
	expect.Lacks(t, "a neighbour's hits", w.As(sim.Neighbour).Get(userAPI+"/search?q="+start).Body, "db-01")
}

func TestABulkActionChangesWhatASearchFinds(t *testing.T) {
	w := harness.NewWorld(t)
	renameAndTag(w, "one", "two")
	w.As(sim.Tenant).Run(userAPI+"/vms/bulk/tag",
		fmt.Sprintf(`{"match": "q=%s", "tags": "seen=1"}`, url.QueryEscape("picked=да")))
	expect.Equal(t, "the tagged", w.As(sim.Tenant).Names(userAPI+"/vms?tag=seen&sort=name"), []string{"one", "two"})
}

func TestAListExportsAsXLSX(t *testing.T) {
	w := harness.NewWorld(t)
	names := []string{"=1+1", "1e5", "007", "a_x0041_b", "Сервер <&>"}
	renameAndTag(w, names...)
	anna := w.As(sim.Tenant).With("Accept-Language", "ru")
	link := anna.Get("/user/vms?tag=picked&sort=name&size=2&page=2").Find(`a[href*="format=xlsx"]`).AttrOr("href", "")
	for _, path := range []string{link, "/api/v1" + link} {
		reply := anna.Get(path).Expect(http.StatusOK)
		expect.Contains(t, "the file's name", reply.Header.Get("Content-Disposition"), "vms.xlsx")
		book, err := excelize.OpenReader(strings.NewReader(reply.Body))
		expect.NoError(t, err)
		sheet := book.GetSheetName(0)
		rows, err := book.GetRows(sheet)
		expect.NoError(t, err)
		expect.Equal(t, "rows", len(rows), 1+len(names))
		for i, name := range names {
			cell := func(title string) (text string, isText bool) {
				column := slices.Index(rows[0], title)
				at, err := excelize.CoordinatesToCellName(column+1, i+2)
				expect.NoError(t, err)
				kind, err := book.GetCellType(sheet, at)
				expect.NoError(t, err)
				return fmt.Sprint(rows[i+1][column], " "), kind == excelize.CellTypeInlineString
			}
			vm := w.VM(name)
			expect.Equal(t, "the name", fmt.Sprint(cell("Имя")), name+" true")
			expect.Equal(t, "the memory", fmt.Sprint(cell("Память (МБ)")), strconv.Itoa(vm.RAM)+" false")
			expect.Equal(t, "the ID", fmt.Sprint(cell("ID")), fmt.Sprint(vm.ID, " false"))
			created, isText := cell("Создано (UTC)")
			expect.Equal(t, "the time "+created, len(created) == len("2026-03-31 02:00:00 ") && !isText, true)
		}
	}
}

func TestXLSXHasAShareAsANumber(t *testing.T) {
	file := harness.NewWorld(t).As(sim.Admin).Get("/admin/accounts?q=northwind-retail&format=xlsx").Expect(http.StatusOK)
	book, err := excelize.OpenReader(strings.NewReader(file.Body))
	expect.NoError(t, err)
	shown, err := book.GetRows(book.GetSheetName(0))
	expect.NoError(t, err)
	stored, err := book.GetRows(book.GetSheetName(0), excelize.Options{RawCellValue: true})
	expect.NoError(t, err)
	column := slices.Index(shown[0], "Fullest")
	share, err := strconv.ParseFloat(stored[1][column], 64)
	expect.NoError(t, err)
	expect.Equal(t, "the share", shown[1][column], fmt.Sprintf("%.0f%%", 100*share))
}

func TestASearchWaitsForAWholeListAndReadsItAnew(t *testing.T) {
	w := harness.NewWorld(t)
	anna, search := w.As(sim.Tenant), userAPI+"/search?q=picked%3D"
	expect.Equal(t, "the hits at first", len(anna.Names(search)), 0)
	renameAndTag(w, "tagged")
	w.Sim.Inject(sim.Fault{Path: "compute/list", Delay: 3500 * time.Millisecond}) // longer than other kinds may take
	expect.Equal(t, "the hits", anna.Names(search), []string{"tagged"})
}
