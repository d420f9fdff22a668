package launch

import (
	"errors"
	"os"
	"syscall"
)

// address names the front's socket, which only its own host can reach. The name holds
// Slurm's job, so that a script never runs outside the job's allocation.
func address(name string) syscall.Sockaddr {
	return &syscall.SockaddrUnix{Name: "@makeparallel-" + name + os.Getenv("SLURM_JOB_ID")}
}

func listen(name string) (int, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err == nil {
		err = syscall.Bind(fd, address(name))
	}
	if err == nil {
		err = syscall.Listen(fd, 8)
	}
	return fd, err
}

// accept returns the first connection from this user, and closes the listener.
func accept(listener int) (int, error) {
	defer syscall.Close(listener)
	for {
		fd, _, err := syscall.Accept4(listener, syscall.SOCK_CLOEXEC)
		switch {
		case err == syscall.EINTR || err == syscall.ECONNABORTED:
		case err != nil || sameUser(fd):
			return fd, err
		default:
			syscall.Close(fd)
		}
	}
}

func dial(name string) (int, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	if err = syscall.Connect(fd, address(name)); err == nil && !sameUser(fd) {
		err = errors.New("the socket is another user's")
	}
	if err != nil {
		syscall.Close(fd)
	}
	return fd, err
}

// sameUser is needed because such a socket has no permissions.
func sameUser(fd int) bool {
	peer, err := syscall.GetsockoptUcred(fd, syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	return err == nil && int(peer.Uid) == os.Geteuid()
}
