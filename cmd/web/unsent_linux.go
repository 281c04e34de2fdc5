package main

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

const maxUnsent = 64 << 10

// limitUnsent bounds what the kernel holds unsent for each of a listener's connections. By default that is megabytes,
// and a write waits until a third of them have gone, which makes a slow client look stalled.
func limitUnsent(listener net.Listener) error {
	socket, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return err
	}
	var refused error
	err = socket.Control(func(fd uintptr) {
		refused = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
	})
	return errors.Join(err, refused)
}
