package workspace

import (
	"io"
	"maps"
	"os/exec"
	"slices"

	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/script"
)

// InPlace returns a workspace in which the go command sees p's rewritten files where the originals are. No package
// moves, so every type keeps its identity, and the tests beside them compile and find their data as they always do.
func InPlace(u *User, p *script.Program) (*Workspace, error) {
	program, err := link.InPlace(p, u.languageOf)
	if err != nil {
		return nil, err
	}
	d, err := newDraft(u, "makeparallel.build", p.Main.GoVersion, program.Runtime)
	if err != nil {
		return nil, err
	}
	maps.Copy(d.overlay, program.Files)
	return d.store()
}

// CompileTests compiles the tests of a package, named from dir, and returns the compiler's messages if it cannot.
func (w *Workspace) CompileTests(dir string, pkg []string) error {
	return quietly(w.command(dir, "list", slices.Concat([]string{"-test", "-export"}, pkg)))
}

// Test runs go test in dir, with more variables in its environment, and reports whether the tests passed.
func (w *Workspace) Test(dir string, args, env []string, stdout, stderr io.Writer) (bool, error) {
	cmd := w.command(dir, "test", append([]string{"-vet=off"}, args...)) // It needs a real folder for each package.
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, env...), stdout, stderr
	err := cmd.Run()
	if _, ran := err.(*exec.ExitError); ran {
		return false, nil
	}
	return err == nil, err
}
