package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/makeparallel/makeparallel/internal/build/gomod"
)

// A User is how the go command is set up where the script is.
type User struct {
	env     struct{ GOMOD, GOWORK, GOFLAGS, GOVERSION, GOOS, GOARCH, GOHOSTOS, GOHOSTARCH, GOEXE string }
	root    string // the folder of go.work, or else of go.mod; empty if there is neither
	modules []*gomod.Module

	goVersion string // that the user's go.work or go.mod states
	godebug   []*modfile.Godebug
	replace   []*modfile.Replace // of the user's go.work
}

// Inspect asks the go command about the folder dir.
func Inspect(dir string) (*User, error) {
	cmd := exec.Command("go", "env", "-json", "GOMOD", "GOWORK", "GOFLAGS", "GOVERSION", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH", "GOEXE")
	cmd.Dir = dir
	text, err := cmd.Output()
	if exit, ok := err.(*exec.ExitError); ok {
		return nil, errors.New(strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil {
		return nil, fmt.Errorf("%w; makeparallel needs the go command, from https://go.dev/dl", err)
	}
	u := new(User)
	if err := json.Unmarshal(text, &u.env); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	switch {
	case u.env.GOMOD == "":
		return nil, errors.New("the go command's modules are turned off, and makeparallel needs them; set GO111MODULE=on")
	case u.env.GOWORK != "" && u.env.GOWORK != "off":
		return u, u.readWorkspace()
	case u.env.GOMOD != os.DevNull:
		m, err := gomod.Open(filepath.Dir(u.env.GOMOD))
		if err != nil {
			return nil, err
		}
		u.root, u.modules, u.goVersion, u.godebug = m.Dir, []*gomod.Module{m}, m.GoVersion(), m.File.Godebug
	}
	return u, nil
}

func (u *User) readWorkspace() error {
	text, err := os.ReadFile(u.env.GOWORK)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(u.env.GOWORK, text, nil)
	if err != nil {
		return err
	}
	u.root, u.goVersion, u.godebug, u.replace = filepath.Dir(u.env.GOWORK), "go1.18", work.Godebug, work.Replace
	if work.Go != nil {
		u.goVersion = version.Lang("go" + work.Go.Version)
	}
	for _, use := range work.Use {
		m, err := gomod.Open(u.absolute(use.Path))
		if err != nil {
			return err
		}
		u.modules = append(u.modules, m)
	}
	return nil
}

func (u *User) absolute(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(u.root, dir)
}

// ExeSuffix is what the names of programs end in.
func (u *User) ExeSuffix() string { return u.env.GOEXE }

// CanRun returns an error if programs are being built for another kind of machine.
func (u *User) CanRun() error {
	if u.env.GOOS != u.env.GOHOSTOS || u.env.GOARCH != u.env.GOHOSTARCH && u.env.GOARCH != "386" {
		return fmt.Errorf("a program for %s/%s cannot run here; unset GOOS and GOARCH, or use makeparallel build", u.env.GOOS, u.env.GOARCH)
	}
	return nil
}

// flag returns the value of a flag in GOFLAGS: "true" if it has none, and "" if it is absent.
func (u *User) flag(name string) (value string) {
	for field := range strings.FieldsSeq(u.env.GOFLAGS) {
		if key, given, _ := strings.Cut(strings.TrimLeft(field, "-"), "="); key == name {
			value = cmp.Or(given, "true")
		}
	}
	return value
}

func (u *User) has(modulePath string) bool {
	return slices.ContainsFunc(u.modules, func(m *gomod.Module) bool { return m.Path() == modulePath })
}

// importPath returns the path of a folder in the innermost of the user's modules that holds it, or "".
func (u *User) importPath(dir string) string {
	found, longest := "", -1
	for _, m := range u.modules {
		if rel, err := filepath.Rel(m.Dir, dir); err == nil && filepath.IsLocal(rel) && len(m.Dir) > longest {
			found, longest = m.ImportPath(dir), len(m.Dir)
		}
	}
	return found
}

// A vendored module has its packages in the user's vendor folder.
type vendored struct {
	module.Version
	goVersion string
}

// vendored lists the modules that the go command takes from the vendor folder, if it uses that.
func (u *User) vendored() []vendored {
	mode := u.flag("mod")
	if u.root == "" || mode != "vendor" && (mode != "" || version.Compare(u.goVersion, "go1.14") < 0) {
		return nil
	}
	text, err := os.ReadFile(filepath.Join(u.root, "vendor", "modules.txt"))
	inWorkspace := u.env.GOWORK != "" && u.env.GOWORK != "off"
	if err != nil || inWorkspace != strings.HasPrefix(string(text), "## workspace") {
		return nil
	}
	var found []vendored
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); {
		case len(words) >= 3 && words[0] == "#" && words[2] != "=>":
			found = append(found, vendored{module.Version{Path: words[1], Version: words[2]}, "1.16"})
		case len(words) >= 3 && words[0] == "##" && words[len(words)-2] == "go" && len(found) > 0:
			found[len(found)-1].goVersion = words[len(words)-1]
		}
	}
	return slices.DeleteFunc(found, func(v vendored) bool { return u.has(v.Path) })
}
