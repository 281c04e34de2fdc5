package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// besideLists is the memory for all but lists, garbage included. The binary's own pages come on top.
	besideLists = 88 << 20
	// leastHeadroom is the room that garbage always has, or the collector would never rest.
	leastHeadroom = 56 << 20
	// garbagePercent is less than Go's 100. That saves a tenth of the memory, for a little more collecting.
	garbagePercent = 70
)

// limitMemory has the collector work harder as the process nears the memory for lists, where it would otherwise
// let garbage double it. The limit gives way if more is really in use, as it is for one list that is over it.
// An operator's GOGC and GOMEMLIMIT are left as they are.
func limitMemory(ctx context.Context, listMemory int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for {
		metrics.Read(samples)
		inUse := int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
		debug.SetMemoryLimit(max(int64(listMemory)+besideLists, inUse+max(leastHeadroom, inUse/8)))
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}
