package sim

import (
	"strconv"
	"time"
)

const (
	taskScheduled  = "SCHEDULED"
	taskProcessing = "PROCESSING"
	taskOK         = "OK"
	taskError      = "ERROR"
)

func init() {
	read(both, "tasks/get", "auditId!", getTask)
	read(both, "tasks/list", "page:int size:int", listTasks)
}

// A Task is a long call that goes on after its reply. Its Name is the audit ID.
type Task struct {
	Record
	Stage string
	Log   []string
	Error string
	// Made is the object that the task gives as its result, or nil.
	Made *Record
}

// A stage is one step of a task. It takes one pace, at the end of which finish runs, if there is one.
type stage struct {
	name   string
	finish func() error
}

// startTask runs the stages in turn until one fails, and returns the audit ID.
func (c *call) startTask(made *Record, stages ...stage) string {
	task := insert(c, &c.Tasks, &Task{Record: c.newRecord(c.newGUID(), taskScheduled), Stage: "Scheduled", Made: made})
	c.later(0, func() { c.runStages(task, stages) })
	return task.Name
}

func (cloud *Cloud) runStages(task *Task, stages []stage) {
	if len(stages) == 0 {
		task.Stage = "Done"
		task.note(cloud.now, taskOK, task.Stage)
		return
	}
	task.Stage = stages[0].name
	task.note(cloud.now, taskProcessing, task.Stage)
	if cloud.tasksStalled {
		cloud.stalledTasks = append(cloud.stalledTasks, func() { cloud.runStages(task, stages) })
		return
	}
	cloud.later(1, func() {
		if finish := stages[0].finish; finish != nil {
			if err := finish(); err != nil {
				task.Error = err.Error()
				task.note(cloud.now, taskError, "Failed: "+task.Error)
				return
			}
		}
		cloud.runStages(task, stages[1:])
	})
}

// StallTasks keeps every task from getting past its next stage, until resume is called.
func (s *Sim) StallTasks() (resume func()) {
	s.With(func(cloud *Cloud) { cloud.tasksStalled = true })
	return func() { s.With((*Cloud).resumeTasks) }
}

func (cloud *Cloud) resumeTasks() {
	stalled := cloud.stalledTasks
	cloud.tasksStalled, cloud.stalledTasks = false, nil
	for _, resume := range stalled {
		resume()
	}
}

func (t *Task) note(at time.Time, status, line string) {
	t.Status, t.Updated.At = status, at
	t.Log = append(t.Log, at.UTC().Format(time.DateTime)+" "+line)
}

func (t *Task) completed() bool { return t.Status == taskOK || t.Status == taskError }

func (t *Task) rightOf(user *User) Right {
	if t.Updated.By == user.Name {
		return RightRead
	}
	return RightNone
}

func getTask(c *call) (any, error) {
	task := latest(&c.Tasks, c.str("auditId"))
	if task == nil || !c.sees(task) {
		return nil, notFound("Could not find task %s", c.str("auditId"))
	}
	starter := task.Updated.By
	if c.quirks.TasksNameNobody {
		starter = ""
	}
	return struct {
		taskWire
		UpdatedBy string `json:"updatedBy"`
	}{task.wire(), starter}, nil
}

func listTasks(c *call) (any, error) {
	return paged(c, c.Tasks.Where(func(t *Task) bool { return c.sees(t) && !t.completed() }), (*Task).wire), nil
}

type taskWire struct {
	AuditID     string   `json:"auditId"`
	Completed   bool     `json:"completed"`
	Error       string   `json:"error"`
	Log         []string `json:"log"`
	Result      any      `json:"result"`
	Stage       string   `json:"stage"`
	Status      string   `json:"status"`
	UpdateTime  int64    `json:"updateTime"`
	UpdatedTime int64    `json:"updatedTime"`
}

func (t *Task) wire() taskWire {
	return taskWire{t.Name, t.completed(), t.Error, listOf(t.Log), t.result(), t.Stage, t.Status, unix(t.Updated.At),
		unix(t.Updated.At)}
}

// result takes in turn each shape in which the platform gives an ID: a number, a string, or an array's first item.
func (t *Task) result() any {
	if t.Status != taskOK || t.Made == nil {
		return ""
	}
	shapes := []any{t.Made.ID, strconv.Itoa(t.Made.ID), []any{t.Made.ID, t.Made.Name}}
	return shapes[t.ID%len(shapes)]
}
