// Package e2e tests the console through the front door: a real HTTP server, a real
// database, the simulator over HTTP and, for flows, a real browser.
//
// The tests are built on package harness and assert with package expect. Under -short none of them runs.
package e2e
