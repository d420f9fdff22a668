package oracle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/verify"
)

const mostOutput = 64 << 20

var exeSuffix = map[string]string{"windows": ".exe"}[runtime.GOOS]

// A Trial is one way to run a script.
type Trial struct {
	Input  string // a file, or a folder
	Piped  bool   // standard input is a pipe
	Merged bool   // standard output and error are one file, so their order counts
	// Each item is a list such as "WORKERS=7 CHUNK=97", with which the parallel program is run once.
	Settings []string
}

// An outcome maps each thing that a run shows or leaves, such as "stdout" or "file out.csv", to its bytes.
type outcome map[string]string

// A capture is a bounded buffer, so that a program that prints for ever is ended by a broken pipe.
type capture []byte

func (c *capture) Write(data []byte) (int, error) {
	if len(*c) > mostOutput {
		return 0, errors.New("no end to its output")
	}
	*c = append(*c, data...)
	return len(data), nil
}

// Compare runs both programs of a pair, and describes the first difference.
func (b *Build) Compare(p *Pair, t Trial) error {
	want, err := b.run(p.Script, p.serial, t, "")
	if err != nil {
		return fmt.Errorf("serial: %w", err)
	}
	for _, settings := range t.Settings {
		got, err := b.run(p.Script, p.parallel, t, settings)
		if err == nil {
			err = difference(want, got)
		}
		if err != nil {
			return fmt.Errorf("on %s with [%s] piped=%v merged=%v: %w\nthe generated code is in %s",
				filepath.Base(t.Input), settings, t.Piped, t.Merged, err, p.Dir())
		}
	}
	return nil
}

func (b *Build) run(s *Script, m *module, t Trial, settings string) (outcome, error) {
	if b.exes[m.name] == "" {
		_, said, _ := strings.Cut(b.said, m.name)
		return nil, fmt.Errorf("it did not build: %.1500s", cmp.Or(said, b.said))
	}
	dir, err := os.MkdirTemp(b.dir, "run")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(context.Background(), b.Patience)
	defer cancel()
	args := append(strings.Fields(b.machine.Emulator), b.exes[m.name])
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "INPUT="+t.Input, "GORACE=atexit_sleep_ms=0", programVariable+"="+m.name)
	for setting := range strings.FieldsSeq(settings) {
		cmd.Env = append(cmd.Env, "MAKEPARALLEL_"+setting)
	}
	var stdout, stderr capture
	if cmd.Stdout, cmd.Stderr = &stdout, &stderr; t.Merged {
		cmd.Stderr = &stdout
	}
	switch {
	case !s.Stdin:
		cmd.Args = append(cmd.Args, t.Input)
	case t.Piped:
		data, err := os.ReadFile(t.Input)
		if err != nil {
			return nil, err
		}
		cmd.Stdin = bytes.NewReader(data)
	default:
		f, err := os.Open(t.Input)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		cmd.Stdin = f
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, err
	} else if ctx.Err() != nil || max(len(stdout), len(stderr)) > mostOutput {
		return nil, fmt.Errorf("no end after %v", b.Patience)
	}

	shown := string(stdout)
	if t.Merged {
		shown = verify.Settle(shown, "main.go")
	}
	if s.AnyOrder {
		shown = strings.Join(slices.Sorted(strings.Lines(shown)), "")
	}
	o := outcome{"exit status": cmd.ProcessState.String(), "stdout": shown, "stderr": verify.Settle(string(stderr), "main.go")}
	return o, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			o["file "+name] = string(data)
		}
		return err
	})
}

func difference(want, got outcome) error {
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
