package oracle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Trial is one way to run a script.
type Trial struct {
	Input  string // a file, or a folder
	Piped  bool   // the standard streams are pipes, not files
	Merged bool   // standard output and error are one file, so their order counts
	// Each item is a list such as "WORKERS=7 CHUNK=97", with which the parallel program is run once.
	Settings []string
}

// An outcome maps each thing that a run shows or leaves, such as "stdout" or "file out.csv", to its bytes.
type outcome map[string]string

// A ScriptError says that the serial script is no oracle: it does not build, or does not end within its limits.
type ScriptError struct{ error }

func (e *ScriptError) Error() string { return "the script is no oracle: " + e.error.Error() }

// Compare runs both programs of a pair, and describes the first difference.
func (b *Build) Compare(p *Pair, t Trial) error {
	if err := b.Err(p); err != nil {
		return err
	}
	want, allowed, err := b.run(p.Script, b.built[p][0], t, "", b.ScriptTime)
	if err != nil {
		return &ScriptError{err}
	}
	for _, settings := range t.Settings {
		got, used, err := b.run(p.Script, b.built[p][1], t, settings, b.timeFor(allowed))
		if err == nil {
			err = difference(p.Script, t, want, got)
		}
		if err == nil && !p.NoThresholds { // a stage for a cheap inner loop may start millions of times
			err = used.within(allowed)
		}
		if err != nil {
			return fmt.Errorf("on %s with [%s] piped=%v merged=%v: %w\nthe generated code is in %s",
				filepath.Base(t.Input), settings, t.Piped, t.Merged, err, p.Dir())
		}
	}
	return nil
}

// Steady returns a ScriptError unless the script gives the same outcome in several runs. One that was
// made at random may print in the order of a map, say, and then a difference shows nothing.
func (b *Build) Steady(p *Pair, t Trial) error {
	const runs = 12
	var first outcome
	for i := range runs {
		next, _, err := b.run(p.Script, b.built[p][0], t, "", b.ScriptTime)
		if i == 0 {
			first = next
		}
		if err == nil && difference(p.Script, t, first, next) != nil {
			err = errors.New("its outcome changes from run to run")
		}
		if err != nil {
			return &ScriptError{err}
		}
	}
	return nil
}

// command returns a run of the target, under the limits, that is still to be given its files.
func (b *Build) command(ctx context.Context, to target, processorTime time.Duration) *exec.Cmd {
	args := append(strings.Fields(b.machine.Emulator), to.exe)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	if len(args) == 1 {
		cmd.Args[0] = "script" // package flag prints it
	}
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", programVariable+"="+to.name, limitsVariable+"="+b.limits(processorTime))
	return cmd
}

func (b *Build) run(s *Script, to target, t Trial, settings string, processorTime time.Duration) (o outcome, u usage, err error) {
	dir, err := os.MkdirTemp(b.dir, "run")
	if err != nil {
		return nil, u, err
	}
	defer os.RemoveAll(dir)
	report := dir + ".usage"
	defer os.Remove(report)
	ctx, cancel := context.WithTimeout(context.Background(), b.Patience)
	defer cancel()
	cmd := b.command(ctx, to, processorTime)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "INPUT="+t.Input, usageVariable+"="+report)
	for setting := range strings.FieldsSeq(settings) {
		cmd.Env = append(cmd.Env, "MAKEPARALLEL_"+setting)
	}
	streams := []*capture{{path: dir + ".stdout"}, {path: dir + ".stderr"}}
	for i, to := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		if i == 1 && t.Merged {
			cmd.Stderr = cmd.Stdout
		} else if *to, err = streams[i].open(t.Piped); err != nil {
			return nil, u, err
		}
		defer streams[i].close()
	}
	switch {
	case !s.Stdin:
		cmd.Args = append(cmd.Args, t.Input)
	case t.Piped:
		data, err := os.ReadFile(t.Input)
		if err != nil {
			return nil, u, err
		}
		cmd.Stdin = bytes.NewReader(data)
	default:
		f, err := os.Open(t.Input)
		if err != nil {
			return nil, u, err
		}
		defer f.Close()
		cmd.Stdin = f
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, u, err
	}
	stdout, err := streams[0].bytes()
	if err != nil {
		return nil, u, err
	}
	stderr, err := streams[1].bytes()
	if err != nil {
		return nil, u, err
	}
	u = usageOf(cmd.ProcessState, report)
	switch killed := !cmd.ProcessState.Exited(); {
	case ctx.Err() != nil:
		return nil, u, fmt.Errorf("no end after %v", b.Patience)
	case max(len(stdout), len(stderr)) >= mostOutput:
		return nil, u, errors.New("no end to its output")
	case killed && u.time > processorTime*3/4:
		return nil, u, &CostError{fmt.Errorf("no end after %v of processor time", processorTime.Round(time.Second))}
	case outOfMemory.Match(stderr) || t.Merged && outOfMemory.Match(stdout):
		return nil, u, errors.New("it allocates more than the limit on its address space")
	}

	o = outcome{"exit status": cmd.ProcessState.String(), "stdout": string(stdout), "stderr": string(stderr)}
	return o, u, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			o["file "+name] = string(data)
		}
		return err
	})
}

// settled returns the outcome without what may differ between runs.
func (o outcome) settled(s *Script, t Trial) outcome {
	var names []string
	for name := range s.Files() {
		names = append(names, path.Base(name))
	}
	o = maps.Clone(o)
	o["stderr"] = settle(o["stderr"], names...)
	if t.Merged {
		o["stdout"] = settle(o["stdout"], names...)
	}
	if s.AnyOrder {
		o["stdout"] = strings.Join(slices.Sorted(strings.Lines(o["stdout"])), "")
	}
	return o
}

func difference(s *Script, t Trial, want, got outcome) error {
	if maps.Equal(want, got) { // settling costs more than most runs
		return nil
	}
	want, got = want.settled(s, t), got.settled(s, t)
	parts := slices.Concat([]string{"stderr"}, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
	for _, part := range parts {
		a, inSerial := want[part]
		b, inParallel := got[part]
		if inSerial != inParallel {
			return fmt.Errorf("%s is written by only one program (serial: %v)", part, inSerial)
		}
		if a != b {
			same := 0
			for same < min(len(a), len(b)) && a[same] == b[same] {
				same++
			}
			from := max(same-60, 0)
			return fmt.Errorf("%s differs on line %d:\nserial   %.200q\nparallel %.200q", part, 1+strings.Count(a[:same], "\n"), a[from:], b[from:])
		}
	}
	return nil
}
