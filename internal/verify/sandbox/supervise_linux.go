//go:build amd64 || arm64

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

// A Sandbox runs programs, one at a time, each on the user's files as they are.
type Sandbox struct{ store *overlay.Store }

// New returns a sandbox that keeps private files in dir, an absolute path, or says why this system cannot have one.
func New(dir string) (*Sandbox, error) {
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name) // a release that cannot be read counts as too old
	release := unix.ByteSliceToString(name.Release[:])
	if fmt.Sscanf(release, "%d.%d", &major, &minor); major < 5 || major == 5 && minor < 9 {
		return nil, fmt.Errorf("this is Linux %s", release)
	}
	// The least that shows whether a container or a security module is in the way: a launcher with no program.
	s := &Sandbox{overlay.NewStore(dir)}
	if _, err := s.Run(context.Background(), Command{Path: dir, Files: make([]*os.File, 3)}); !errors.Is(err, errNotStarted) {
		return nil, err
	}
	return s, nil
}

// Run runs c to its end. If the program was stopped, the error is an [overlay.Unsupported].
func (s *Sandbox) Run(ctx context.Context, c Command) (*Result, error) {
	runtime.LockOSThread() // the child dies with this thread
	defer runtime.UnlockOSThread()
	ended, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(ended)
	child, err := start(c)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { child.Kill() })()

	var result Result
	var endedAt time.Time
	waited := make(chan error)
	go func() {
		var err error
		result.State, err = child.Wait()
		endedAt = time.Now()
		_, _ = unix.Write(ended, []byte{1, 0, 0, 0, 0, 0, 0, 0}) // a fresh counter has room
		waited <- err
	}()
	v := &supervisor{pid: child.Pid, listener: child.listener, listings: listings{}, undelivered: map[uint32]attempt{}}
	if v.fs, err = s.store.New(child.Pid, c.Files); err == nil {
		err = v.serve(ended)
	}
	if err != nil {
		child.Kill() // the call that it is held in never happens
	}
	if waitErr, startErr := <-waited, child.close(); err == nil {
		err = errors.Join(waitErr, startErr, ctx.Err())
	}
	if err != nil {
		return nil, err
	}
	result.Wall, result.Serving = endedAt.Sub(v.began)-v.fs.Copying, v.serving-v.fs.Copying
	result.Changes = v.fs.Changes()
	return &result, nil
}

// A supervisor answers the held system calls of one program.
type supervisor struct {
	pid, listener int
	fs            *overlay.FS
	listings      listings
	began         time.Time // when the launcher became the program
	serving       time.Duration
	current       request

	// undelivered holds, by thread, the replies that came too late. Before Linux 5.19 a signal takes a thread out of
	// a call that is being served; it makes the call again, which must not be carried out twice.
	undelivered map[uint32]attempt
}

type attempt struct {
	call  call
	reply *reply
}

// The kernel's struct seccomp_notif, seccomp_data, seccomp_notif_resp and seccomp_notif_addfd.
type (
	request struct {
		id            uint64
		thread, flags uint32
		call          call
	}
	call struct {
		number       int32
		architecture uint32
		address      uint64
		arguments    arguments
	}
	response struct {
		id    uint64
		value int64
		error int32
		flags uint32
	}
	donation struct {
		id                                 uint64
		flags, source, target, targetFlags uint32
	}
)

// A reply is how a call ends.
type reply struct {
	value   int
	errno   unix.Errno
	proceed bool // the kernel carries out the call as it was made
	// If donate is set, value is a descriptor of this process, and the call returns the program's copy of it.
	donate, closeOnExec bool
}

func (v *supervisor) ioctl(request uintptr, argument unsafe.Pointer) (int, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(v.listener), request, uintptr(argument))
		if errno == 0 {
			return int(result), nil
		} else if errno != unix.EINTR {
			return -1, errno
		}
	}
}

// withdrawn reports whether err means that the thread is no longer in the call: it was killed or interrupted.
func withdrawn(err error) bool { return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) }

// serve answers calls until the descriptor ended can be read, or the program must be stopped.
func (v *supervisor) serve(ended int) error {
	umask := unix.Umask(0o077)
	unix.Umask(umask)
	v.fs.Umask, v.fs.Redirect = uint32(umask), v.redirect
	// From Linux 6.6, this lets the two processes take turns on one core, which is several times faster.
	_ = unix.IoctlSetInt(v.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)

	for {
		events := []unix.PollFd{{Fd: int32(v.listener), Events: unix.POLLIN}, {Fd: int32(ended), Events: unix.POLLIN}}
		if _, err := unix.Poll(events, -1); err != nil && err != unix.EINTR {
			return err
		} else if events[1].Revents != 0 || events[0].Revents&unix.POLLHUP != 0 {
			return nil
		} else if events[0].Revents&unix.POLLIN == 0 {
			continue
		}
		v.current = request{}
		if _, err := v.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&v.current)); withdrawn(err) {
			continue
		} else if err != nil {
			return fmt.Errorf("receiving a system call: %w", err)
		}
		if err := v.answer(); err != nil {
			return err
		}
	}
}

func (v *supervisor) answer() error {
	defer func(began time.Time) { v.serving += time.Since(began) }(time.Now())
	thread := v.current.thread
	a, again := v.undelivered[thread]
	delete(v.undelivered, thread)
	if !again || a.call != v.current.call {
		r, err := v.carryOut()
		// Only a bare error number is the program's. A wrapped one is a failure of the sandbox.
		if errno, ok := err.(unix.Errno); ok {
			r = reply{errno: errno}
		} else if _, stop := err.(overlay.Unsupported); stop {
			return err
		} else if err != nil {
			if _, gone := v.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&v.current.id)); withdrawn(gone) {
				return nil
			}
			return err
		}
		a = attempt{v.current.call, &r}
	}
	if err := v.deliver(a.reply); withdrawn(err) {
		v.undelivered[thread] = a
	} else if err != nil {
		return fmt.Errorf("answering a system call: %w", err)
	}
	return nil
}

// deliver sends r. If it is withdrawn part of the way, r is left as what remains to be sent.
func (v *supervisor) deliver(r *reply) error {
	if r.donate {
		d := donation{id: v.current.id, source: uint32(r.value)}
		if r.closeOnExec {
			d.targetFlags = unix.O_CLOEXEC
		}
		fd, err := v.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&d))
		if err != nil && err != unix.EMFILE {
			return err
		}
		unix.Close(r.value)
		*r = reply{value: fd}
		r.errno, _ = err.(unix.Errno)
		delete(v.listings, fd)
	}
	out := response{id: v.current.id, value: int64(r.value), error: -int32(r.errno)}
	if r.proceed {
		out.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_, err := v.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&out))
	return err
}

// redirect replaces each of the program's descriptors by one for path, with the same flags and offset.
func (v *supervisor) redirect(descriptors []int, path string) error {
	for _, target := range descriptors {
		info, err := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", v.pid, target))
		if err != nil {
			continue // another thread has closed it
		}
		var offset int64
		var flags int
		if _, err := fmt.Sscanf(string(info), "pos: %d\nflags: %o", &offset, &flags); err != nil {
			return fmt.Errorf("reading the state of a descriptor: %w", err)
		}
		f, err := os.OpenFile(path, flags&(unix.O_ACCMODE|unix.O_APPEND), 0)
		if err != nil {
			return err
		}
		if _, err = f.Seek(offset, 0); err == nil {
			d := donation{v.current.id, unix.SECCOMP_ADDFD_FLAG_SETFD, uint32(f.Fd()), uint32(target), uint32(flags & unix.O_CLOEXEC)}
			_, err = v.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&d))
		}
		if f.Close(); err != nil {
			return overlay.Unsupported(fmt.Sprintf("write to a file that it is reading, whose descriptor could not be moved: %v", err))
		}
	}
	return nil
}
