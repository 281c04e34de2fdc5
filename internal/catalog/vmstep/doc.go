// Package vmstep has the power and snapshot steps of a VM that other kinds'
// plans use too, and the reasons that block them.
package vmstep
