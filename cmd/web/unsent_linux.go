package main

import (
	"net"

	"golang.org/x/sys/unix"
)

const maxUnsent = 64 << 10

// limitUnsent bounds what the kernel holds unsent for each of a listener's connections. By default that is megabytes,
// and a write waits until a third of them have gone, which makes a slow client look stalled.
func limitUnsent(listener net.Listener) net.Listener { return unsentListener{listener} }

// An unsentListener sets the option on each connection, as none inherits it from Go's multipath listener.
type unsentListener struct{ net.Listener }

func (l unsentListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		setMaxUnsent(tcp)
	}
	return conn, err
}

// setMaxUnsent ignores errors, as the connection is still of use without the option.
func setMaxUnsent(conn *net.TCPConn) {
	socket, err := conn.SyscallConn()
	if err != nil {
		return
	}
	_ = socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
	})
}
