package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/makeparallel/makeparallel/internal/peak"
	"github.com/makeparallel/makeparallel/internal/verify/sandbox"
)

// The parts that every run has. The others are named "descriptor N" and "file PATH".
const (
	stdout     = "standard output"
	stderr     = "standard error"
	exitStatus = "exit status"
	filePrefix = "file "
)

// An outcome is all that one run did.
type outcome struct {
	parts   map[string]*part
	files   int
	failed  bool
	wall    time.Duration
	serving time.Duration // the part of wall that the sandbox took
	peak    int64         // in bytes; 0 if unknown
	floor   int64         // a peak up to this may be the command's own

	statistics string // the file that holds what the runtime measured, if the program has the runtime
}

func (o *outcome) summary() string {
	files := fmt.Sprint(o.files, " files")
	if o.files == 1 {
		files = "1 file"
	}
	return fmt.Sprintf("%d bytes of output, %d of error output, %s, %s", o.parts[stdout].size, o.parts[stderr].size, files, o.parts[exitStatus].state)
}

func (o *outcome) cost() string {
	if o.peak == 0 {
		return fmt.Sprintf("%.3f s", o.wall.Seconds())
	}
	if o.peak <= o.floor {
		return fmt.Sprintf("%.3f s, peak memory under %d MiB", o.wall.Seconds(), o.peak>>20+1)
	}
	return fmt.Sprintf("%.3f s, peak memory %d MiB", o.wall.Seconds(), o.peak>>20)
}

// A runner runs programs in a sandbox, one at a time, on the same input.
type runner struct {
	name    string
	args    []string
	sandbox *sandbox.Sandbox
	dir     string // the sandbox's
	streams int
	// The statistics go to this file in the programs' private view, and are left out of the comparison.
	statistics string
	// Each of the program's descriptors is an input, an output that has a name, or closed.
	inputs  map[int]*input
	outputs map[int]string
}

// namedDescriptor finds what a shell makes of <(command) and >(command).
var namedDescriptor = regexp.MustCompile(`(?:/dev|/proc/self)/fd/(\d{1,4})\b`)

func newRunner(t Trial, dir string) (*runner, error) {
	r := &runner{name: t.Name, args: t.Args, dir: dir, inputs: map[int]*input{}, outputs: map[int]string{1: stdout, 2: stderr}}
	r.statistics = filepath.Join(filepath.Dir(dir), "statistics.json")
	err := os.Mkdir(dir, 0o700)
	if err != nil {
		return nil, err
	}
	if r.sandbox, err = sandbox.New(dir); err != nil {
		return nil, fmt.Errorf("verify cannot protect your files here, so it ran nothing: %w\n"+
			"It needs Linux 5.9 or later on amd64 or arm64, with seccomp allowed; a container or a virtual machine will do", err)
	}
	files := map[int]*os.File{0: t.Stdin}
	for _, match := range namedDescriptor.FindAllStringSubmatch(strings.Join(t.Args, " "), -1) {
		if fd, _ := strconv.Atoi(match[1]); fd > 2 && files[fd] == nil {
			files[fd] = inherited(fd)
		}
	}
	for fd, f := range files {
		if f != nil && fd != 0 && isWritable(f) {
			r.outputs[fd] = fmt.Sprint("descriptor ", fd)
		} else if f != nil {
			if r.inputs[fd], err = newInput(f, r.newPath()); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (r *runner) close() {
	for _, in := range r.inputs {
		in.close()
	}
}

func (r *runner) newPath() string {
	r.streams++
	return filepath.Join(r.dir, "stream"+strconv.Itoa(r.streams))
}

func (r *runner) run(ctx context.Context, exe string) (*outcome, error) {
	paths := map[int]string{}
	for fd := range r.outputs {
		paths[fd] = r.newPath()
	}
	result, err := r.execute(ctx, exe, paths)
	if err != nil {
		return nil, err
	}
	o := &outcome{
		parts:  map[string]*part{exitStatus: {state: result.State.String()}},
		failed: !result.State.Success(), wall: result.Wall, serving: result.Serving, peak: peak.Of(result.State), floor: peak.Floor(),
	}
	for fd, name := range r.outputs {
		if o.parts[name], err = newPart("", paths[fd]); err != nil {
			return nil, err
		}
	}
	cwd, _ := syscall.Getwd() // it has no links in it, as changes have none; without it, names stay absolute
	for _, c := range result.Changes {
		name := c.Path
		if name == r.statistics {
			o.statistics = c.Content
			continue
		}
		o.files++
		if rel, err := filepath.Rel(cwd, name); err == nil && filepath.IsLocal(rel) {
			name = rel
		}
		if o.parts[filePrefix+name], err = newPart(c.State, c.Content); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// execute runs exe with each output in the file at its path.
func (r *runner) execute(ctx context.Context, exe string, outputs map[int]string) (result *sandbox.Result, err error) {
	// Both programs get the same environment, since a script may print it.
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "MAKEPARALLEL_STATS=") })
	env = append(env, "MAKEPARALLEL_STATS="+r.statistics)
	c := sandbox.Command{Path: exe, Args: append([]string{r.name}, r.args...), Env: env}
	give := func(fd int, f *os.File) {
		c.Files = append(c.Files, make([]*os.File, max(fd+1-len(c.Files), 0))...)
		c.Files[fd] = f
	}
	for fd, path := range outputs {
		// The program may open it again, as /dev/stdout, and then neither descriptor must overwrite the other's text.
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		give(fd, f)
	}
	for fd, in := range r.inputs {
		f, done, replayErr := in.replay()
		if replayErr != nil {
			return nil, replayErr
		}
		defer func() { err = errors.Join(err, done()) }()
		give(fd, f)
	}
	peak.Forget()
	return r.sandbox.Run(ctx, c)
}
