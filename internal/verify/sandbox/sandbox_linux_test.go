//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/makeparallel/makeparallel/internal/verify/overlay"
)

var seeds = flag.Int("seeds", 25, "how many series of random operations to try")

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// enterTree makes a small tree and changes to it.
func enterTree(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("a/b", 0o777), os.Mkdir("b", 0o777))
	for _, name := range []string{"f", "g", "a/f", "a/b/g"} {
		check(t, os.WriteFile(name, []byte(name+"\n"), 0o666))
	}
	check(t, os.Link("g", "b/h"), os.Symlink("a", "la"), os.Symlink("a/f", "lf"), os.Symlink("../n", "b/lf"), os.Chmod("a/b/g", 0o444))
	top, _ := os.Getwd()
	t.Cleanup(func() { // so that it can be removed
		filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
			if entry.IsDir() {
				os.Chmod(path, 0o700)
			}
			return nil
		})
	})
}

// fingerprint changes if anything in the working folder does, even if it is put back.
func fingerprint() string {
	text := tree(".")
	filepath.Walk(".", func(_ string, info fs.FileInfo, err error) error {
		text += fmt.Sprintln(info.Sys().(*syscall.Stat_t).Ino, info.Sys().(*syscall.Stat_t).Ctim)
		return err
	})
	return text
}

type fixture struct {
	*Sandbox
	t   *testing.T
	dir string
}

func newFixture(t *testing.T) fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	s, err := New(dir)
	check(t, err)
	return fixture{s, t, dir}
}

// run returns what one of the programs prints.
func (f fixture) run(stdin *os.File, args ...string) (string, *Result, error) {
	out, err := os.OpenFile(filepath.Join(f.dir, "out"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	check(f.t, err)
	defer out.Close()
	self, _ := os.Executable()
	result, err := f.Run(f.t.Context(), Command{Path: self, Args: args, Files: []*os.File{stdin, out, out}})
	said, _ := os.ReadFile(out.Name())
	return string(said), result, err
}

// The kernel is the oracle: a program prints the same in the sandbox as outside, and there it changes nothing.
func TestSameAsKernel(t *testing.T) {
	cases := [][]string{{"idioms"}}
	for seed := range *seeds {
		cases = append(cases, []string{"random", fmt.Sprint(seed)})
	}
	for _, args := range cases {
		t.Run(strings.Join(args, ""), func(t *testing.T) {
			enterTree(t)
			before := fingerprint()
			got, _, err := newFixture(t).run(nil, args...)
			check(t, err)
			if after := fingerprint(); after != before {
				t.Fatalf("the user's files changed:\n%s", diff.Diff("before", []byte(before), "after", []byte(after)))
			}
			self, _ := os.Executable()
			want, err := (&exec.Cmd{Path: self, Args: args}).CombinedOutput()
			if err != nil || got != string(want) {
				t.Errorf("%v\n%.1500s", err, diff.Diff("kernel", want, "sandbox", []byte(got)))
			}
		})
	}
}

// Root passes every check of permissions, so as root the tests run again as another user.
func TestOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests ran as one")
	}
	dir := t.TempDir()
	self, err := os.ReadFile("/proc/self/exe")
	check(t, err, os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o777), os.WriteFile(dir+"/test", self, 0o755))
	cmd := exec.Command(dir+"/test", fmt.Sprint("-seeds=", *seeds))
	cmd.Dir, cmd.Env = dir, []string{"TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
}

func TestStops(t *testing.T) {
	enterTree(t)
	check(t, syscall.Mkfifo("pipe", 0o666))
	f, before := newFixture(t), fingerprint()
	for program, want := range map[string]string{
		"command": "start the command /bin/sh",
		"connect": "connect to 127.0.0.1:",
		"socket":  "create the socket socket",
		"mkfifo":  "create the named pipe or device pipe2",
		"pipe":    "open the named pipe pipe",
		"xattr":   "extended attributes",
		"unknown": "system call number 425",
		"setting": "change the system's setting",
		"signal":  "send a signal",
		"ioctl":   "ioctl request",
		"mapped":  "mapped into memory",
	} {
		said, _, err := f.run(nil, program)
		if stop, _ := errors.AsType[overlay.Unsupported](err); !strings.Contains(string(stop), want) {
			t.Errorf("%s: %v\n%s", program, err, said)
		}
	}
	if fingerprint() != before {
		t.Error("the user's files changed")
	}
}

func TestChanges(t *testing.T) {
	enterTree(t)
	_, result, err := newFixture(t).run(nil, "changes")
	check(t, err)
	top, _ := syscall.Getwd()
	var got []string
	for _, c := range result.Changes {
		content, _ := os.ReadFile(c.Content)
		got = append(got, strings.ReplaceAll(fmt.Sprintf("%s: %s%s", c.Path, c.State, content), top+"/", ""))
	}
	want := []string{"a: removed", "b: what b was, with mode 0700", "f: removed", "moved: what a was, with ",
		"moved/new: a file with mode 0600new", "g: what g was, with mode 0600"}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q", got)
	}
}

// What another process does during a run stays done, and the next run starts from the same bytes.
func TestOtherProcess(t *testing.T) {
	enterTree(t)
	f := newFixture(t)
	stdin, resume, err := os.Pipe()
	check(t, err)
	defer stdin.Close()
	done := make(chan error)
	go func() {
		for said := []byte(nil); len(said) == 0; time.Sleep(time.Millisecond) {
			said, _ = os.ReadFile(filepath.Join(f.dir, "out"))
		}
		done <- errors.Join(os.WriteFile("f", []byte("f\ntheirs\n"), 0), os.RemoveAll("a"), os.WriteFile("b/theirs", nil, 0o666), resume.Close())
	}()
	for range 2 {
		said, _, err := f.run(stdin, "append")
		check(t, err)
		if !strings.Contains(said, `"f\nmine\n"`) || !strings.Contains(said, "a/results/mine d") || !strings.Contains(said, "b/theirs") {
			t.Errorf("the program saw:\n%s", said)
		}
	}
	check(t, <-done)
	if left := tree("."); !strings.Contains(left, `"f\ntheirs\n"`) || strings.Contains(left, "mine") || !strings.Contains(left, "b/theirs") {
		t.Errorf("the folder holds:\n%s", left)
	}
}
