// Package state words a resource's state as a badge, and says why a state rules an action out.
package state
