// Package e2e tests the console through the front door: a real HTTP server, a real
// database, the simulator over HTTP and, for flows, a real browser.
package e2e
