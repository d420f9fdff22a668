package launch

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

const remedy = `let the program start the ranks: ` + launcherVariable + `="mpirun -n 4" PROGRAM ARGUMENTS`

// startWithoutFront runs the script in a job whose launcher the user started. Nothing
// of ours is then at the launcher's other end, to check what it forwards.
func startWithoutFront(stdout *os.File) (*Script, error) {
	stdin, settle := os.Stdin, unguarded
	started, launcher := ancestry()
	var err error
	if forwarded(stdin, started, 0) {
		if stdin, err = guardInput(); err != nil {
			return nil, err
		}
		defer stdin.Close()
	}
	if forwarded(stdout, started, 1) {
		if stdout, settle, err = guardOutput(stdout, launcher); err != nil {
			return nil, err
		}
	}
	script, line, err := spawnWithLine(os.Args, stdin, stdout, os.Stderr)
	return &Script{Line: line, Wait: func() int {
		status := statusOf(script, "the script")
		if err := settle(); err != nil {
			fmt.Fprintf(os.Stderr, "makeparallel: %v; %s\n", err, remedy)
			return cmp.Or(status, 2)
		}
		return status
	}}, err
}

// ancestry returns the process that the launcher started, which is this one or a shell around it, and
// the launcher's own. Both are 0 if there is no launcher.
func ancestry() (started, launcher int) {
	variable, _ := startedBy(os.Getenv)
	if variable == "" {
		return 0, 0
	}
	for started = os.Getpid(); ; started = launcher {
		launcher = int(field(proc(started, "status"), "PPid"))
		environment, _ := os.ReadFile(proc(launcher, "environ")) // Another user's process is no shell of ours.
		if !strings.Contains("\x00"+string(environment), "\x00"+variable+"=") {
			return started, launcher
		}
	}
}

// forwarded reports whether f is the stream that the launcher gave as a descriptor, and not a shell's redirection.
func forwarded(f *os.File, started, fd int) bool {
	info, err := f.Stat()
	if started == 0 || err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 && !isTerminal(f) {
		return false
	}
	given, err := os.Stat(proc(started, "fd/"+strconv.Itoa(fd)))
	return started == os.Getpid() || err != nil || os.SameFile(info, given)
}

// guardInput returns a standard input that ends the job if the script reads what a launcher has forwarded.
// An error would not do, as many scripts take one for the end. So the script gets the first byte alone.
func guardInput() (*os.File, error) {
	input, toScript, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer toScript.Close()
		if n, _ := io.CopyN(toScript, os.Stdin, 1); n == 0 {
			return
		}
		for unread := int32(1); unread > 0; time.Sleep(50 * time.Millisecond) {
			control(toScript, syscall.TIOCINQ, unsafe.Pointer(&unread))
		}
		Fail("the script reads standard input, which launchers do not pass on reliably; %s", remedy)
	}()
	return input, nil
}

// guardOutput returns the script's standard output in place of one that a launcher's process forwards,
// and a function that says, once the script has ended, whether the job must fail.
func guardOutput(stdout *os.File, launcher int) (_ *os.File, settle func() error, _ error) {
	name, _ := os.ReadFile(proc(launcher, "comm")) // A launcher with no name is one that we do not know.
	switch base, _, _ := strings.Cut(strings.TrimSpace(string(name)), "."); base {
	case "mpirun", "mpiexec", "orterun", "prterun", "prte": // Open MPI drops what it cannot write, and reports success.
		if own := outputOf(launcher); own != nil {
			return own, unguarded, nil
		}
		return watchOutput(stdout, launcher, 5*time.Second)
	case "hydra_pmi_proxy": // MPICH fails the job itself.
		return stdout, unguarded, nil
	case "slurmstepd":
		if isTerminal(os.Stdin) { // under srun --pty, where someone is watching
			return stdout, unguarded, nil
		}
	}
	// Slurm drops it too, and so does an mpirun on another host. Where theirs goes cannot be seen from here.
	return countOutput(stdout, func(sent int64) error {
		return fmt.Errorf("the launcher was given %d bytes of standard output, and does not say whether it wrote them", sent)
	})
}

func unguarded() error { return nil }

// outputOf returns a process's own standard output, or nil if the script should not be given it.
func outputOf(pid int) *os.File {
	const pidfdOpen, pidfdGetfd = 434, 438
	path := proc(pid, "fd/1")
	if process, _, errno := syscall.Syscall(pidfdOpen, uintptr(pid), 0, 0); errno == 0 {
		defer syscall.Close(int(process))
		if fd, _, errno := syscall.Syscall(pidfdGetfd, process, 1, 0); errno == 0 {
			return unlessTerminal(os.NewFile(fd, path))
		}
	}
	// Many systems forbid that. A regular file cannot be opened again instead, as
	// whatever writes to it after the launcher would start at the old offset.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		if f, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0); err == nil {
			return unlessTerminal(f)
		}
	}
	return nil
}

// unlessTerminal leaves a terminal to the launcher, whose ranks are not in its foreground.
func unlessTerminal(f *os.File) *os.File {
	if isTerminal(f) {
		f.Close()
		return nil
	}
	return f
}

// watchOutput returns the script's standard output, and a function that fails unless all that the script
// wrote reaches the launcher's file. Patience is how long the launcher may write nothing.
func watchOutput(stdout *os.File, launcher int, patience time.Duration) (_ *os.File, settle func() error, _ error) {
	info, err := os.Stat(proc(launcher, "fd/1"))
	if err != nil || !info.Mode().IsRegular() {
		return stdout, unguarded, nil
	}
	state := proc(launcher, "fdinfo/1")
	start := field(state, "pos")
	if field(state, "flags")&syscall.O_APPEND != 0 {
		start = info.Size()
	}
	return countOutput(stdout, func(sent int64) error {
		for written, moved := int64(0), time.Now(); written < sent; time.Sleep(time.Millisecond) {
			if now := field(state, "pos") - start; now > written {
				written, moved = now, time.Now()
			} else if time.Since(moved) > patience {
				return fmt.Errorf("the script's output is lost: the launcher wrote %d of %d bytes of standard output", written, sent)
			}
		}
		return nil
	})
}

// countOutput returns a pipe that leads to stdout, and a function that ends it and has judge look at the count of bytes, if there were any.
func countOutput(stdout *os.File, judge func(sent int64) error) (_ *os.File, settle func() error, _ error) {
	fromScript, output, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	var sent int64
	copied := make(chan error)
	go func() {
		var err error
		sent, err = io.Copy(struct{ io.Writer }{stdout}, fromScript) // not by splice, which a terminal refuses
		fromScript.Close()
		copied <- err
	}()
	return output, func() error {
		output.Close()
		if err := <-copied; err != nil {
			return fmt.Errorf("the script's output is lost: %w", err)
		} else if sent == 0 {
			return nil
		}
		return judge(sent)
	}, nil
}

func proc(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }

// field returns a number from a file of "name: value" lines, or 0.
func field(path, name string) int64 {
	text, _ := os.ReadFile(path) // A process that has ended has no values.
	_, rest, _ := strings.Cut("\n"+string(text), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.ParseInt(strings.TrimSpace(value), 0, 64)
	return n
}

func isTerminal(f *os.File) bool {
	return control(f, syscall.TCGETS, unsafe.Pointer(new(syscall.Termios)))
}

// control reports whether an ioctl succeeded.
func control(f *os.File, request uintptr, argument unsafe.Pointer) (ok bool) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { // A closed file is not ok.
			_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(argument))
			ok = errno == 0
		})
	}
	return ok
}
