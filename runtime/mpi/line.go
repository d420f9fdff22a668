//go:build mpi && cgo && unix

package mpi

import (
	"syscall"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A line is one end of the socket between rank 0 and the script's process.
type line struct {
	outbox
	fd   int
	bell chan struct{}
}

func newLine(fd int) *line {
	syscall.CloseOnExec(fd)
	_ = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_SNDBUF, 4<<20) // Any size works.
	l := &line{fd: fd, bell: make(chan struct{}, 1)}
	go l.write()
	return l
}

func (l *line) send(m ranks.Message) {
	l.put(m)
	select {
	case l.bell <- struct{}{}:
	default:
	}
}

// write stops at an error, which means that the other end has gone. The reader sees that too.
func (l *line) write() {
	put := func(b []byte) (int, error) { return syscall.Write(l.fd, b) }
	for range l.bell {
		for _, m := range l.takeAll() {
			if !whole(headOf(m), put) || !whole(m.Body, put) {
				return
			}
			wire.Recycle(m.Body)
		}
	}
}

// receive reports false once the other end has gone.
func (l *line) receive() (ranks.Message, bool) {
	get := func(b []byte) (int, error) {
		n, _, err := syscall.Recvfrom(l.fd, b, syscall.MSG_WAITALL)
		return n, err
	}
	head := make([]byte, headSize)
	if !whole(head, get) {
		return ranks.Message{}, false
	}
	m := messageOf(head)
	return m, whole(m.Body, get)
}

// whole moves all of b.
func whole(b []byte, move func([]byte) (int, error)) bool {
	for len(b) > 0 {
		n, err := move(b[:min(len(b), pieceSize)])
		if err == syscall.EINTR {
			continue
		} else if err != nil || n == 0 {
			return false
		}
		b = b[n:]
	}
	return true
}
