package resource

import "time"

// Recent tells on which resources anyone has had this form's action done within that time, or has it under way.
// It maps each one's ID to when its last job ended, or to zero if one has not. Cancelled jobs do not count.
// It is empty at a job's own turn, so it suits only a plan that is never made again, such as a parent's.
func (f *Form) Recent(within time.Duration) (ended map[string]time.Time) {
	if f.recent != nil && f.err == nil {
		ended, f.err = f.recent(within)
	}
	return ended
}
