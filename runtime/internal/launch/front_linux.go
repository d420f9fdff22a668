package launch

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

const (
	launcherVariable = "MAKEPARALLEL_LAUNCHER"
	frontVariable    = "MAKEPARALLEL_INTERNAL_FRONT" // tells the ranks the name of the front's socket
	lineVariable     = "MAKEPARALLEL_INTERNAL_LINE"  // tells the script's process that it is that, and which descriptor leads to rank 0
)

// An invitation is what rank 0 is first told by the front.
type invitation struct {
	args, environment []string
	joined            bool // standard output and error are one file
}

// Standard input goes out a few small frames at a time. So no pipe ever fills on
// the way, which is when Open MPI 5 repeats bytes, and MPICH gives up.
const (
	inputFrameSize = 12 << 10
	inputWindow    = 4
)

// A front is the process that the user started, and whose files are the job's.
type front struct {
	launcher *os.Process
	ended    chan int // the launcher's status
	send     frameWriter
	receive  frameReader
	signals  chan os.Signal
}

// Launcher returns the command with which the user has asked this process to start the ranks, or "".
func Launcher() string {
	command := os.Getenv(launcherVariable)
	os.Unsetenv(launcherVariable)
	if _, size := startedBy(os.Getenv); size > 1 {
		return "" // This is a rank already.
	}
	return command
}

// Front starts the ranks with a shell command, and returns the job's status. It
// must be called on the main thread, with which its children end.
func Front(command string) (int, error) {
	name := fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64())
	listener, err := listen(name)
	if err != nil {
		return 2, fmt.Errorf("cannot listen for rank 0: %w", err)
	}
	f := &front{ended: make(chan int, 1), signals: make(chan os.Signal, 8)}
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2} {
		if !signal.Ignored(s) { // as under nohup, which the script must inherit
			signal.Notify(f.signals, s)
		}
	}
	if err := f.launch(command, name); err != nil {
		return 2, fmt.Errorf("cannot start the ranks: %w", err)
	}
	near, far := make(chan int, 1), make(chan outcome, 2)
	go func() {
		if line, err := accept(listener); err == nil {
			near <- line
		}
	}()
	go f.serveFar(far)
	select {
	case line := <-near:
		return f.runNear(line)
	case o := <-far:
		if o.err == io.EOF {
			status := <-f.ended
			return cmp.Or(status, 1), fmt.Errorf("the launcher ended, with status %d, before the script had", status)
		} else if o.err != nil {
			f.stop()
			return 1, o.err
		}
		return together(o.status, <-f.ended)
	case s := <-f.signals:
		f.stop()
		return 128 + int(s.(syscall.Signal)), nil
	}
}

func (f *front) launch(command, name string) error {
	exe, err := os.Executable()
	if err != nil {
		return err
	}
	input, toLauncher, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	fromLauncher, output, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()
	f.send.to, f.receive = toLauncher, frameReader{from: bufio.NewReaderSize(fromLauncher, 64<<10), stray: os.Stderr}
	// The launcher is given none of the script's arguments, of which it would take some
	// for its own. In a session of its own, it leaves the terminal's signals to the script.
	rank := []string{"/bin/sh", "-c", "export " + frontVariable + "=" + name + `; exec "$0"`, exe}
	f.launcher, err = os.StartProcess("/bin/sh", append([]string{"sh", "-c", "exec " + command + ` "$@"`, launcherVariable}, rank...), &os.ProcAttr{
		Files: []*os.File{input, output, os.Stderr},
		Sys:   &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM},
	})
	if err == nil {
		go func() { f.ended <- statusOf(f.launcher, "the launcher") }()
	}
	return err
}

// stop ends the job early.
func (f *front) stop() {
	_ = f.launcher.Signal(syscall.SIGTERM) // It may have ended.
	<-f.ended
}

// together returns the job's status from those of the script and the launcher.
func together(script, launcher int) (int, error) {
	if launcher != 0 {
		return cmp.Or(script, launcher), fmt.Errorf("the ranks failed: the launcher's status is %d", launcher)
	}
	return script, nil
}

func invite(to *frameWriter) error {
	var w wire.Writer
	wire.Put(&w, &invitation{os.Args, os.Environ(), sameFile("/proc/self/fd/1", "/proc/self/fd/2")})
	return to.write(invitationFrame, w.Data)
}

// runNear runs the script here, on the front's own files, beside rank 0.
func (f *front) runNear(line int) (int, error) {
	connection := os.NewFile(uintptr(line), "line")
	err := invite(&frameWriter{to: connection})
	var script *os.Process
	if err == nil {
		script, err = spawn(os.Args, line, os.Stdin, os.Stdout, os.Stderr)
	}
	if connection.Close(); err != nil {
		f.stop()
		return 2, fmt.Errorf("cannot start the script: %w", err)
	}
	finished := make(chan int, 1)
	go func() { finished <- statusOf(script, "the script") }()
	status, launcher := -1, -1
	for status < 0 || launcher < 0 {
		select {
		case status = <-finished:
		case launcher = <-f.ended:
			if launcher != 0 {
				_ = script.Kill() // It may have ended.
			}
		case s := <-f.signals:
			if status >= 0 {
				_ = f.launcher.Signal(syscall.SIGTERM) // It may have ended.
			} else if typed := s == syscall.SIGINT || s == syscall.SIGQUIT; !typed || !inForeground() {
				_ = script.Signal(s) // What is typed has reached it already.
			}
		}
	}
	return together(status, launcher)
}

// inForeground reports whether a terminal sends its signals to this process.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	var group int32
	return control(terminal, syscall.TIOCGPGRP, unsafe.Pointer(&group)) && int(group) == syscall.Getpgrp()
}

type outcome struct {
	status int
	err    error
}

// serveFar stands in for the files of a script that runs on another host. If rank 0
// is on this one, no frame comes, and it only passes on the launcher's own words.
func (f *front) serveFar(done chan<- outcome) {
	o := f.takeFrames(done)
	if done <- o; o.err != nil {
		f.receive.stray = io.Discard // What follows is the script's output, and not for standard error.
	}
	_, _ = io.Copy(f.receive.stray, f.receive.from) // The launcher must not wait to write.
}

func (f *front) takeFrames(failed chan<- outcome) outcome {
	room := make(chan struct{}, inputWindow)
	for {
		kind, body, err := f.receive.read()
		if err == io.EOF {
			return outcome{err: err}
		} else if err != nil {
			return outcome{err: fmt.Errorf("standard output did not arrive whole: %w", err)}
		}
		switch kind {
		case farFrame:
			go f.sendInput(room, failed)
		case takenFrame:
			<-room
		case outputFrame:
			_, err = os.Stdout.Write(body)
		case errorFrame:
			_, err = os.Stderr.Write(body)
		case statusFrame:
			return outcome{status: int(body[0])}
		}
		if err != nil {
			return outcome{err: fmt.Errorf("the script's output is lost: %w", err)}
		}
	}
}

// sendInput gives up at an error in writing, which means that the launcher has ended.
func (f *front) sendInput(room chan<- struct{}, failed chan<- outcome) {
	piece := make([]byte, inputFrameSize)
	for err := invite(&f.send); err == nil; {
		room <- struct{}{}
		n, readErr := os.Stdin.Read(piece)
		// Nohup leaves a standard input that cannot be read, where a script sees no bytes either.
		if readErr != nil && readErr != io.EOF && !errors.Is(readErr, syscall.EBADF) {
			failed <- outcome{err: fmt.Errorf("standard input cannot be passed on: %w", readErr)}
			return
		}
		if err = f.send.write(inputFrame, piece[:n]); n == 0 {
			return
		}
	}
}
