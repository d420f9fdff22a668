//go:build mpi && cgo && linux

package mpi

import (
	"cmp"
	"os"
	"syscall"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/launch"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A line is one end of the socket between rank 0 and the script's process.
type line struct {
	outbox
	conn syscall.RawConn
	bell chan struct{}
}

func newLine(fd int) *line {
	syscall.CloseOnExec(fd)
	_ = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_SNDBUF, 4<<20) // Any size works.
	// Go's poller waits for a socket that does not block, at less cost than a thread would.
	err := syscall.SetNonblock(fd, true)
	conn, connErr := os.NewFile(uintptr(fd), "line").SyscallConn()
	if err != nil || connErr != nil {
		launch.Fail("cannot connect rank 0 to the script: %v", cmp.Or(err, connErr))
	}
	l := &line{conn: conn, bell: make(chan struct{}, 1)}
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
	put := func(b []byte) bool { return whole(b, l.conn.Write, syscall.SYS_SENDTO, syscall.MSG_NOSIGNAL) }
	for range l.bell {
		for _, m := range l.takeAll() {
			if !put(headOf(m)) || !put(m.Body) {
				return
			}
			wire.Recycle(m.Body)
		}
	}
}

// receive reports false once the other end has gone.
func (l *line) receive() (ranks.Message, bool) {
	get := func(b []byte) bool { return whole(b, l.conn.Read, syscall.SYS_RECVFROM, 0) }
	head := make([]byte, headSize)
	if !get(head) {
		return ranks.Message{}, false
	}
	m := messageOf(head)
	return m, get(m.Body)
}

// whole moves all of b, with a call that never blocks and so need not tell the scheduler.
func whole(b []byte, wait func(try func(fd uintptr) bool) error, call, flags uintptr) bool {
	for len(b) > 0 {
		var n uintptr
		var errno syscall.Errno
		if wait(func(fd uintptr) bool {
			n, _, errno = syscall.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&b[0])), uintptr(min(len(b), 4<<20)), flags, 0, 0)
			return errno != syscall.EAGAIN
		}) != nil || errno != 0 || n == 0 {
			return false
		}
		b = b[n:]
	}
	return true
}
