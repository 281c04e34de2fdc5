package e2e

import (
	"net/http"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestTasksOfEveryoneAreListed(t *testing.T) {
	w := harness.NewWorld(t, harness.WithPace(time.Hour))
	anna, olga := w.As(sim.Tenant), w.As(sim.Admin)
	anna.Submit(userAPI+"/clusters", newCluster("edge", ""))
	var id string
	expect.Eventually(t, "the task to start", func() bool {
		id = harness.Peek(w, func(c *sim.Cloud) string {
			if task := c.Tasks.Find(func(task *sim.Task) bool {
				return task.Created.By == "anna@decs3o"
			}); task != nil {
				return task.Name
			}
			return ""
		})
		return id != ""
	})
	list := olga.Get("/admin/tasks").Expect(http.StatusOK)
	expect.Contains(t, "the console's task", list.Find("tr:contains('"+id+"')").Text(), "In progress", "anna@decs3o")
	expect.Contains(t, "a task from elsewhere", list.Find("tr:contains('Downloading the image')").
		Text(), "irina@decs3o")
	expect.Equal(t, "by ID", olga.Names(adminAPI+"/tasks?q="+id[:13]), []string{id})
	anna.Get("/user/tasks").Expect(http.StatusNotFound)

	w.Sim.With(func(c *sim.Cloud) {
		task := c.Tasks.Find(func(task *sim.Task) bool { return task.Name == id })
		task.Status, task.Error, task.Log = "ERROR", "no node has room", []string{"first line", "last line"}
	})
	expect.Contains(t, "a failed task", olga.Get("/admin/tasks/"+id).Expect(http.StatusOK).Text(), "Failed",
		"no node has room", "first line last line")

	w.Sim.Inject(sim.Fault{Path: "cloudbroker/tasks/get", Status: http.StatusForbidden})
	rest := olga.Get("/admin/tasks").Expect(http.StatusOK).Text()
	expect.Contains(t, "the list, with no right to read a task", rest, "Downloading the image")
	expect.Lacks(t, "the list, once the task has ended", rest, id)
}
