// Package harness sets up and drives the console for the end-to-end tests.
//
// A test starts with [NewWorld], which gives it a console and a simulated cloud of its own. It acts as a [Person] over
// HTTP or through a [Tab] in a real browser, and then checks the cloud itself, with the assertions of package expect:
//
//	w := harness.NewWorld(t)
//	w.As(sim.Tenant).Run("/api/v1/user"+w.VMPath("web-01")+"/stop", "{}")
//	expect.Equal(t, "power", w.PowerOf("web-01"), []string{"STOPPED"})
//
// The other ways in are:
//
//   - [RunActions], for a table of [ActionCase] rows, and [InModes], for any test that should hold in both modes.
//   - [BehindGateway], [World.Hold] and [Refusal], for a controller that is down, slow or unwilling.
//   - [Serving] and [StartProcess], for the real program in a process that can be killed.
//   - [PostgresPrefix] and [OwnPostgres], for PostgreSQL in place of SQLite.
//   - [Session.Inventories] and [Session.EveryAction], for a test of every kind and action in the catalog.
//
// Helpers fail the test themselves, and clean up when it ends. The tests' TestMain must call [Main].
// The package builds only on Unix.
package harness
