package verify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/makeparallel/makeparallel/internal/journal"
	"github.com/makeparallel/makeparallel/internal/peak"
)

// The parts that every run has. The others are named "file PATH".
const (
	stdout     = "standard output"
	stderr     = "standard error"
	exitStatus = "exit status"
)

// An outcome is all that one run did.
type outcome struct {
	parts   map[string]*part
	unseen  []string
	status  string
	failure string // its status and last words, unless it succeeded
	wall    time.Duration
	peak    int64 // in bytes; 0 if unknown
}

func (o *outcome) summary() string {
	files := fmt.Sprint(len(o.parts)-3, " files")
	if files == "1 files" {
		files = "1 file"
	}
	return fmt.Sprintf("%d bytes of output, %d of error output, %s, %s", o.parts[stdout].size, o.parts[stderr].size, files, o.status)
}

func (o *outcome) cost() string {
	if o.peak == 0 {
		return fmt.Sprintf("%.3f s", o.wall.Seconds())
	}
	return fmt.Sprintf("%.3f s, peak memory %d MiB", o.wall.Seconds(), o.peak>>20)
}

// A runner runs programs in the working folder, one at a time, and undoes each one's changes to files.
type runner struct {
	Trial
	dir   string
	files int
	input *input
	keep  bool // dir holds the only copy of a user's file
}

func newRunner(t Trial) (*runner, error) {
	dir, err := os.MkdirTemp("", "makeparallel-verify-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	r := &runner{Trial: t, dir: dir}
	if r.input, err = newInput(t.Stdin, r.newPath()); err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return r, nil
}

func (r *runner) close() {
	r.input.close()
	if !r.keep {
		os.RemoveAll(r.dir)
	}
}

func (r *runner) newPath() string {
	r.files++
	return filepath.Join(r.dir, strconv.Itoa(r.files))
}

func (r *runner) run(ctx context.Context, exe string) (*outcome, error) {
	// Every run has the same environment, in case the script prints it.
	logs := filepath.Join(r.dir, "journal")
	if err := errors.Join(os.RemoveAll(logs), os.Mkdir(logs, 0o700)); err != nil {
		return nil, err
	}
	paths := map[string]string{stdout: r.newPath(), stderr: r.newPath()}
	o, err := r.execute(ctx, exe, logs, paths)

	log, undoErr := journal.Open(logs)
	if undoErr == nil {
		if err == nil {
			o.unseen = log.Unseen
			err = r.collect(log, paths)
		}
		undoErr = log.Undo()
	}
	switch {
	case undoErr != nil:
		r.keep = true
		return nil, fmt.Errorf("could not put back the files that the script changed; copies are kept in %s:\n%w", logs, undoErr)
	case ctx.Err() != nil:
		return nil, errors.New("interrupted; the files that the script changed are as they were")
	case err != nil:
		return nil, err
	}

	said, err := os.ReadFile(paths[stderr])
	if err != nil {
		return nil, err
	}
	settled := Settle(string(said), r.ScriptFiles...)
	if o.failure != "" {
		o.failure += fmt.Sprintf(", after %.300q", settled[max(len(settled)-300, 0):])
	}
	paths[exitStatus] = r.newPath()
	if err := errors.Join(os.WriteFile(paths[stderr], []byte(settled), 0o600), os.WriteFile(paths[exitStatus], []byte(o.status), 0o600)); err != nil {
		return nil, err
	}
	for name, path := range paths {
		if o.parts[name], err = readPart(path); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (r *runner) execute(ctx context.Context, exe, logs string, paths map[string]string) (*outcome, error) {
	cmd := exec.CommandContext(ctx, exe, r.Args...)
	cmd.Args[0] = r.Name
	// The statistics would count as a file that only one program writes.
	cmd.Env = append(os.Environ(), journal.Variable+"="+logs, "MAKEPARALLEL_STATS=")
	out, err := os.Create(paths[stdout])
	if err != nil {
		return nil, err
	}
	defer out.Close()
	errOut, err := os.Create(paths[stderr])
	if err != nil {
		return nil, err
	}
	defer errOut.Close()
	in, done, err := r.input.replay()
	if err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, errOut

	peak.Forget()
	began := time.Now()
	err = cmd.Run()
	wall := time.Since(began)
	if inputErr := done(); cmd.ProcessState == nil || inputErr != nil {
		return nil, errors.Join(err, inputErr)
	}
	o := &outcome{parts: map[string]*part{}, status: cmd.ProcessState.String(), wall: wall, peak: peak.Of(cmd.ProcessState)}
	if !cmd.ProcessState.Success() {
		o.failure = o.status
	}
	return o, nil
}

// collect copies the files that a run changed, and adds the copies to paths.
func (r *runner) collect(log *journal.Journal, paths map[string]string) error {
	cwd, _ := os.Getwd() // without it, names stay absolute
	for _, path := range log.Changed() {
		kept := r.newPath()
		paths["file "+strings.TrimPrefix(path, cwd+string(filepath.Separator))] = kept
		info, err := os.Lstat(path)
		switch {
		case err != nil:
			err = os.WriteFile(kept, []byte("(removed)"), 0o600)
		case info.Mode().IsRegular():
			err = journal.Copy(kept, path)
		case info.Mode()&fs.ModeSymlink != 0:
			target, _ := os.Readlink(path)
			err = os.WriteFile(kept, []byte("(a link to "+target+")"), 0o600)
		default:
			err = os.WriteFile(kept, []byte("(a folder)"), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
