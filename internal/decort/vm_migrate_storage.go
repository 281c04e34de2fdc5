package decort

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// MigrateStorage starts to copy all of a VM's disks to a pool and to move the VM to a stack.
// That may take days, so the call does not wait.
func MigrateStorage(vm, stack, sep ID, pool string) Call {
	return onVM("migrateStorage", vm).
		with(arg("stackId", stack), arg("sepId", sep), arg("poolName", pool), arg("sync", false))
}

// AbortStorageMigration stops the migration that is in progress.
func AbortStorageMigration(vm ID) Call { return onVM("migrateStorageAbort", vm) }

// CleanUpStorageMigration removes the old disks after a migration that succeeded, and the new ones after any other.
func CleanUpStorageMigration(vm ID) Call { return onVM("migrateStorageCleanup", vm) }

// StorageMigrationReport is what the platform says of a VM's latest storage migration, or "" if it has had none.
// Its shape is unconfirmed, so it may hold secrets.
func (c *Client) StorageMigrationReport(ctx context.Context, vm ID) (string, error) {
	report, err := c.text(ctx, onVM("migrateStorageInfo", vm))
	if missing(err) || slices.Contains([]string{"null", "false", "{}", "[]"}, strings.TrimSpace(report)) {
		return "", nil
	}
	return report, err
}

// A StorageMigration is what can be made out in a report. Both of its names are guesses, so nothing is decided by them.
type StorageMigration struct {
	// Reported is false if the VM has had none.
	Reported bool
	Status   Status
	// Percent is nil if it is not told.
	Percent *float64
}

// StorageMigration reads how a VM's latest storage migration stands.
func (c *Client) StorageMigration(ctx context.Context, vm ID) (StorageMigration, error) {
	report, err := c.StorageMigrationReport(ctx, vm)
	if err != nil || report == "" {
		return StorageMigration{}, err
	}
	var fields struct {
		Status   Status
		Progress json.RawMessage
	}
	_ = json.Unmarshal([]byte(report), &fields) // a report of another shape tells less
	migration := StorageMigration{Reported: true, Status: fields.Status}
	if percent, err := strconv.ParseFloat(strings.TrimSuffix(unquote(fields.Progress), "%"), 64); err == nil &&
		percent >= 0 && percent <= 100 {
		migration.Percent = &percent
	}
	return migration, nil
}
