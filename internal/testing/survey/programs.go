package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A program is a main package, as the go command would be given it.
type program struct {
	name     string
	dir, arg string
	env      []string
}

func (p program) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	return cmd
}

// find copies programs into the folder work, and returns them.
func find(work string, modules []string) ([]program, error) {
	programs, err := generators(filepath.Join(work, "go"))
	for _, module := range modules {
		if err != nil {
			break
		}
		var more []program
		more, err = commands(module, filepath.Join(work, filepath.Base(module)))
		programs = append(programs, more...)
	}
	return programs, err
}

// generators returns the Go distribution's programs of one file, most of which write tables for its packages.
func generators(to string) ([]program, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	var programs []program
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.Contains(name, "testdata") {
			return err
		}
		text, err := fs.ReadFile(source, name)
		if err != nil || !bytes.Contains(text, []byte("\n//go:build ignore\n")) || !bytes.Contains(text, []byte("\nfunc main() {")) {
			return err
		}
		p := program{name: "go/" + name, dir: filepath.Join(to, name), arg: "main.go"}
		programs = append(programs, p)
		if err := os.MkdirAll(p.dir, 0o700); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(p.dir, p.arg), text, 0o600)
	})
	return programs, err
}

// commands returns the main packages of a module. It is copied whole, so that all of it is the user's own code.
func commands(module, to string) ([]program, error) {
	said, err := exec.Command("go", "mod", "download", "-json", module).Output()
	var downloaded struct{ Dir string }
	if err != nil || json.Unmarshal(said, &downloaded) != nil {
		return nil, fmt.Errorf("%s cannot be downloaded: %s", module, said)
	}
	if err := os.CopyFS(to, os.DirFS(downloaded.Dir)); err != nil {
		return nil, err
	}
	in := program{dir: to, env: []string{"GOFLAGS=-mod=mod"}}
	listed, err := in.command("go", "list", "-e", "-f", `{{if eq .Name "main"}}{{.ImportPath}} {{.Dir}}{{end}}`, "./...").Output()
	if err != nil {
		return nil, fmt.Errorf("listing the packages of %s: %w", module, err)
	}
	var programs []program
	for line := range strings.Lines(string(listed)) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		programs = append(programs, program{name: name, dir: dir, arg: ".", env: in.env})
	}
	return programs, nil
}
