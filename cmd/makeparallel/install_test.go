package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

var install = flag.Bool("install", false, "also install the command in the ways that users do, which takes minutes")

// A shell runs commands that must succeed.
type shell struct {
	t   *testing.T
	env []string
}

func (s shell) run(dir string, command ...string) string {
	s.t.Helper()
	var said strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &said
	cmd.Env = append(cmd.Environ(), s.env...)
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", command, err, &said)
	}
	return string(out)
}

// TestInstall installs from a clone and through a git URL, deletes the clone, and runs the PeMS example.
// No host is reached: git takes the module's URL for the clone, and the module cache serves as the proxy.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("needs -install")
	}
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	clone, job := filepath.Join(root, "clone"), filepath.Join(root, "job")
	shell{t: t}.run(repo, "go", "mod", "download")
	sh := shell{t, []string{
		"GOMODCACHE=" + filepath.Join(root, "modules"), "GOFLAGS=-modcacherw -buildvcs=false",
		"GOPROXY=file://" + filepath.ToSlash(goEnv(t, "GOMODCACHE")["GOMODCACHE"]) + "/cache/download",
		"GONOPROXY=" + bundle.Module, "GOSUMDB=off", "MAKEPARALLEL_CACHE=" + filepath.Join(root, "cache"),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.ToSlash(clone) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + bundle.Module,
	}}
	sh.run(root, "git", "clone", "--quiet", repo, clone)
	commit := strings.TrimSpace(sh.run(clone, "git", "rev-parse", "HEAD"))
	if err := os.CopyFS(job, os.DirFS(filepath.Join(clone, "examples", "pems"))); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(job, "pems_parallel")); err != nil {
		t.Fatal(err)
	}
	into := func(bin string) shell {
		return shell{t, append([]string{"GOBIN=" + filepath.Join(root, bin)}, sh.env...)}
	}
	into("from-clone").run(clone, "go", "install", "./cmd/makeparallel")
	into("from-url").run(root, "go", "install", bundle.Module+"/cmd/makeparallel@"+commit)

	// A module that names the command as a tool imports the runtime, and has no copy of it.
	user := filepath.Join(root, "user")
	if err := os.CopyFS(user, os.DirFS(job)); err != nil {
		t.Fatal(err)
	}
	sh.run(user, "go", "mod", "init", "example.com/user")
	sh.run(user, "go", "get", "-tool", bundle.Module+"/cmd/makeparallel@"+commit)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	sh.run(user, "go", "tool", "makeparallel", "pems.go", "-data", "desc.yaml")
	if _, err := os.Stat(filepath.Join(user, "internal")); err == nil {
		t.Error("the runtime was copied into a module that requires it")
	}
	sh.run(user, "go", "vet", "./...")
	want := sh.run(user, "go", "tool", "makeparallel", "run", "pems.go", "-data", "desc.yaml", "-serial")
	if strings.Count(want, "\n") < 20 {
		t.Fatalf("the example printed:\n%s", want)
	}
	if got := sh.run(user, "go", "run", "./pems_parallel"); got != want {
		t.Errorf("the generated package printed:\n%s", got)
	}

	sh.env = append(sh.env, "GOPROXY=off")
	for _, bin := range []string{"from-clone", "from-url"} {
		if got := sh.run(job, filepath.Join(root, bin, "makeparallel"), "run", "pems.go", "-data", "desc.yaml"); got != want {
			t.Errorf("installed %s, it printed:\n%s", bin, got)
		}
	}
}
