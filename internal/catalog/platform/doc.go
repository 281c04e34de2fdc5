// Package platform declares what the cloud runs on: grids, nodes, stacks,
// PCI devices, vGPUs and the controller's tasks.
package platform
