package launch

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"syscall"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Script is rank 0's hold on the process that runs the script.
type Script struct {
	Line int // a socket, which the script's end closes

	// Wait returns rank 0's status, once the script has ended and its output is safe.
	Wait func() int
}

// Line returns the socket to rank 0, if this is the script's process.
func Line() (fd int, ok bool) {
	fd, err := strconv.Atoi(os.Getenv(lineVariable))
	os.Unsetenv(lineVariable)
	return fd, err == nil
}

// TakeOutput returns a rank's standard output, and sends what else is written
// there to standard error: UCX, for one, prints its warnings among a job's results.
func TakeOutput() (*os.File, error) {
	fd, _, errno := syscall.Syscall(syscall.SYS_FCNTL, 1, syscall.F_DUPFD_CLOEXEC, 3)
	if errno != 0 {
		return nil, errno
	}
	return os.NewFile(fd, "/dev/stdout"), syscall.Dup3(2, 1, 0)
}

// StartScript has the script started, and gives rank 0 the front's environment, if there is a front.
func StartScript(stdout *os.File) (*Script, error) {
	name := os.Getenv(frontVariable)
	os.Unsetenv(frontVariable)
	if name == "" {
		return startWithoutFront(stdout)
	}
	line, err := dial(name)
	if err != nil {
		return startFar(stdout)
	}
	// The script says nothing before it is greeted, so no more than this frame is read.
	_, err = takeInvitation(&frameReader{from: bufio.NewReader(descriptor(line)), stray: io.Discard})
	return &Script{Line: line, Wait: func() int { return 0 }}, err
}

// A descriptor reads a socket without owning it.
type descriptor int

func (d descriptor) Read(b []byte) (int, error) {
	for {
		if n, err := syscall.Read(int(d), b); n > 0 {
			return n, nil
		} else if err != syscall.EINTR {
			return 0, io.ErrUnexpectedEOF
		}
	}
}

func takeInvitation(from *frameReader) (in invitation, err error) {
	_, body, err := from.read()
	if err != nil {
		return in, fmt.Errorf("its arguments did not arrive: %w; the launcher must pass its standard input to rank 0", err)
	}
	wire.Get(&wire.Reader{Data: body}, &in)
	Adopt(in.environment)
	return in, nil
}

// startFar runs the script on pipes, whose bytes go to and from the front in frames.
func startFar(stdout *os.File) (*Script, error) {
	send, receive := &frameWriter{to: stdout}, &frameReader{from: bufio.NewReaderSize(os.Stdin, 64<<10), stray: io.Discard}
	if err := send.write(farFrame, nil); err != nil {
		return nil, err
	}
	in, err := takeInvitation(receive)
	if err != nil {
		return nil, err
	}
	input, toScript, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var copying sync.WaitGroup
	kinds, outputs := []frameKind{outputFrame, errorFrame}, []*os.File(nil)
	if in.joined { // Only one pipe keeps the order of the two.
		kinds = kinds[:1]
	}
	for _, kind := range kinds {
		fromScript, output, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer output.Close()
		outputs = append(outputs, output)
		copying.Go(func() { sendOutput(send, kind, fromScript) })
	}
	script, line, err := spawnWithLine(in.args, input, outputs[0], outputs[len(outputs)-1])
	if err != nil {
		return nil, err
	}
	go feed(toScript, receive, send)
	return &Script{Line: line, Wait: func() int {
		status := statusOf(script, "the script")
		copying.Wait()
		_ = send.write(statusFrame, []byte{byte(status)}) // The front fails without it.
		return 0
	}}, nil
}

func sendOutput(send *frameWriter, kind frameKind, from *os.File) {
	for piece := make([]byte, 64<<10); ; {
		n, _ := from.Read(piece) // A pipe's only error is its end.
		if n == 0 {
			return
		}
		if err := send.write(kind, piece[:n]); err != nil {
			Fail("the script's output is lost: %v", err)
		}
	}
}

// feed never closes the script's input before its true end, which the script would take for that.
func feed(script *os.File, receive *frameReader, send *frameWriter) {
	// The launcher's pipe is emptied at once, however slowly the script reads.
	pieces := make(chan []byte, inputWindow)
	go func() {
		for {
			_, body, err := receive.read()
			if err != nil {
				Fail("standard input did not arrive whole: %v; give the script a file's name instead", err)
			}
			if pieces <- body; len(body) == 0 {
				return
			}
		}
	}()
	defer script.Close()
	for piece := range pieces {
		if _, err := script.Write(piece); err != nil || len(piece) == 0 || send.write(takenFrame, nil) != nil {
			return // The input, the script or the job has ended.
		}
	}
}

// spawnWithLine is spawn with a new socket, whose other end it returns.
func spawnWithLine(args []string, stdin, stdout, stderr *os.File) (*os.Process, int, error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	defer syscall.Close(ends[1])
	script, err := spawn(args, ends[1], stdin, stdout, stderr)
	return script, ends[0], err
}

// spawn starts this executable again, to run the script. It must be called on the main thread.
func spawn(args []string, line int, stdin, stdout, stderr *os.File) (*os.Process, error) {
	exe, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A copy is inherited at its own number, and so displaces no file such as a shell's /dev/fd/63.
	inherited, err := syscall.Dup(line)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(inherited)
	return os.StartProcess(exe, args, &os.ProcAttr{
		Env:   append(os.Environ(), lineVariable+"="+strconv.Itoa(inherited)),
		Files: []*os.File{stdin, stdout, stderr},
		Sys:   &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
}

// statusOf waits for a process. A signal becomes a status as it does in a shell.
func statusOf(p *os.Process, name string) int {
	state, err := p.Wait()
	if err != nil {
		Fail("lost %s: %v", name, err)
	}
	how := state.Sys().(syscall.WaitStatus)
	if !how.Signaled() {
		return how.ExitStatus()
	}
	if how.Signal() != syscall.SIGPIPE && how.Signal() != syscall.SIGINT {
		fmt.Fprintf(os.Stderr, "makeparallel: %s was ended by a signal: %v\n", name, how.Signal())
	}
	return 128 + int(how.Signal())
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
