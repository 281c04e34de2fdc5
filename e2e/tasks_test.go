package e2e

import (
	"net/http"
	"testing"
	"time"

	"decort-console/internal/sim"
)

func TestTasksOfEveryoneAreListed(t *testing.T) {
	w := newWorld(t, pace(time.Hour))
	anna, olga := w.as(sim.Tenant), w.as(sim.Admin)
	anna.submit(userAPI+"/clusters", newCluster("edge", ""))
	var id string
	eventually(t, "the task to start", func() bool {
		id = peek(w, func(c *sim.Cloud) string {
			if task := c.Tasks.Find(func(task *sim.Task) bool { return task.Created.By == "anna@decs3o" }); task != nil {
				return task.Name
			}
			return ""
		})
		return id != ""
	})
	list := olga.get("/admin/tasks").expect(http.StatusOK)
	contains(t, "the console's task", list.find("tr:contains('"+id+"')").Text(), "In progress", "anna@decs3o")
	contains(t, "a task from elsewhere", list.find("tr:contains('Downloading the image')").Text(), "irina@decs3o")
	equal(t, "by ID", olga.names(adminAPI+"/tasks?q="+id[:13]), []string{id})
	anna.get("/user/tasks").expect(http.StatusNotFound)

	w.sim.With(func(c *sim.Cloud) {
		task := c.Tasks.Find(func(task *sim.Task) bool { return task.Name == id })
		task.Status, task.Error, task.Log = "ERROR", "no node has room", []string{"first line", "last line"}
	})
	contains(t, "a failed task", olga.get("/admin/tasks/"+id).expect(http.StatusOK).text(), "Failed", "no node has room", "first line last line")

	w.sim.Inject(sim.Fault{Path: "cloudbroker/tasks/get", Status: http.StatusForbidden})
	rest := olga.get("/admin/tasks").expect(http.StatusOK).text()
	contains(t, "the list, with no right to read a task", rest, "Downloading the image")
	lacks(t, "the list, once the task has ended", rest, id)
}
