// Package compute declares virtual machines and their actions.
package compute
