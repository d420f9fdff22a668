//go:build amd64 || arm64

package sandbox

// A filter must be installed by the process that it is for, and Go runs no code of ours between fork and exec.
// So the program is started in two steps: this executable runs again as a launcher, installs the filter,
// sends its listening descriptor back over a socket, and replaces itself with the program.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// launcher is the first argument of a launcher. The socket's descriptor follows, then the program's path and arguments.
const launcher = "makeparallel-sandbox"

// Initialisers run on the main thread, which alone has the signal that is sent at the parent's death.
func init() {
	if len(os.Args) > 2 && os.Args[0] == launcher {
		socket, _ := strconv.Atoi(os.Args[1])
		_, _ = unix.Write(socket, []byte(launch(socket, os.Args[2], os.Args[3:]).Error()))
		os.Exit(1)
	}
}

// launch returns only if it fails.
func launch(socket int, path string, args []string) error {
	// Other initialisers may have changed the environment.
	environment, err := os.ReadFile("/proc/self/environ")
	if err != nil {
		return err
	}
	// A descriptor that the user's shell left open could lead to one of their files.
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= socket {
			unix.CloseOnExec(fd)
		}
	}
	// The kernel would write a core file to the working folder.
	if err := errors.Join(unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	listener, err := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if err == unix.EINVAL { // before Linux 5.19; see supervisor.undelivered
		listener, err = install(0)
	}
	if err != nil {
		return fmt.Errorf("installing a seccomp filter: %w", err)
	}
	if err := unix.Sendmsg(socket, []byte{0}, unix.UnixRights(listener), nil, 0); err != nil {
		return err
	}
	return syscall.Exec(path, args, strings.FieldsFunc(string(environment), func(r rune) bool { return r == 0 }))
}

func install(flags uintptr) (listener int, err error) {
	program := filter(os.Getpid())
	// Without SPEC_ALLOW some kernels turn off speculation, and the times would not be the program's own.
	flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

// A child is a launcher that has installed its filter, and then the program.
type child struct {
	*os.Process
	listener int
	socket   *os.File
}

// start starts a launcher for c. It is killed when the calling thread ends.
func start(c Command) (*child, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket")
	process, err := os.StartProcess("/proc/self/exe", append([]string{launcher, strconv.Itoa(len(c.Files)), c.Path}, c.Args...), &os.ProcAttr{
		Env:   c.Env,
		Files: append(c.Files[:len(c.Files):len(c.Files)], theirs),
		Sys:   &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
	theirs.Close()
	if err != nil {
		ours.Close()
		return nil, err
	}
	said, control := make([]byte, 1024), make([]byte, unix.CmsgSpace(4))
	size, controlSize, _, _, err := unix.Recvmsg(ends[0], said, control, unix.MSG_CMSG_CLOEXEC)
	if messages, _ := unix.ParseSocketControlMessage(control[:max(controlSize, 0)]); err == nil && len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return &child{process, fds[0], ours}, nil
		}
	}
	ours.Close()
	_ = process.Kill() // it has probably ended
	state, _ := process.Wait()
	return nil, errors.Join(err, fmt.Errorf("%s (%v)", said[:max(size, 0)], state))
}

var errNotStarted = errors.New("the program did not start")

// close must follow the child's end. It fails if the launcher could not become the program.
func (c *child) close() error {
	unix.Close(c.listener)
	defer c.socket.Close()
	if said, _ := io.ReadAll(c.socket); len(said) > 0 {
		return fmt.Errorf("%w: %s", errNotStarted, said)
	}
	return nil
}
