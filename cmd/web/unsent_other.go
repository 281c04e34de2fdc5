//go:build !linux

package main

import "net"

// limitUnsent does nothing, as the socket option that it sets is Linux's.
func limitUnsent(listener net.Listener) net.Listener { return listener }
