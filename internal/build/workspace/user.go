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
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/gomod"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A User is how the go command is set up where the script is.
type User struct {
	env     struct{ GOMOD, GOMODCACHE, GOWORK, GOFLAGS, GOVERSION, GOOS, GOARCH, GOHOSTOS, GOHOSTARCH, GOEXE string }
	root    string // the folder of go.work, or else of go.mod; empty if there is neither
	modules []*gomod.Module
	modfile string // what GOFLAGS names to be read in place of go.mod, or empty

	goVersion string // that the user's go.work or go.mod states
	godebug   []*modfile.Godebug
	replace   []*modfile.Replace // of the user's go.work
}

// Inspect asks the go command about the folder dir.
func Inspect(dir string) (*User, error) {
	cmd := exec.Command("go", "env", "-json", "GOMOD", "GOMODCACHE", "GOWORK", "GOFLAGS", "GOVERSION", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH", "GOEXE")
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
		name := u.env.GOMOD
		if other := u.flag("modfile"); other != "" {
			if !filepath.IsAbs(other) {
				other = filepath.Join(dir, other)
			}
			name, u.modfile = other, other
		}
		m, err := gomod.Open(filepath.Dir(u.env.GOMOD), name)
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
		m, err := gomod.Open(u.absolute(use.Path), filepath.Join(u.absolute(use.Path), "go.mod"))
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

// Configure adapts c to GOFLAGS. If -modfile is among them it becomes a flag,
// since go/packages also runs the go command with modules turned off, and then that is an error.
func (u *User) Configure(c *script.Config) {
	if u.modfile != "" {
		c.Env, c.Flags = append(c.Env, "GOFLAGS="+u.env.GOFLAGS+" -modfile="), append(c.Flags, "-modfile="+u.modfile)
	}
}

func (u *User) has(modulePath string) bool {
	return slices.ContainsFunc(u.modules, func(m *gomod.Module) bool { return m.Path() == modulePath })
}

// moduleOf returns the innermost of the user's modules that holds dir, or nil.
func (u *User) moduleOf(dir string) (found *gomod.Module) {
	for _, m := range u.modules {
		if rel, err := filepath.Rel(m.Dir, dir); err == nil && filepath.IsLocal(rel) && (found == nil || len(m.Dir) > len(found.Dir)) {
			found = m
		}
	}
	return found
}

// languageOf returns the language version that the go command gives a package's files.
func (u *User) languageOf(pkg *script.Package) string {
	if m := u.moduleOf(pkg.Dir); m != nil && !pkg.Named {
		return m.GoVersion()
	}
	return pkg.GoVersion
}

// Module returns the module that holds the absolute path dir, which need not exist, or nil if there is none.
func (u *User) Module(dir string) (*gomod.Module, error) {
	m, err := gomod.Find(dir)
	if own := u.moduleOf(dir); m != nil && own != nil && own.Dir == m.Dir {
		return own, nil // it may have been read from the file that -modfile names
	}
	return m, err
}

// SharesRuntime reports whether m can import the runtime that this command holds: it is makeparallel, or requires this
// version of it. Generated code fits no other.
func (u *User) SharesRuntime(m *gomod.Module) bool {
	if m.Path() == bundle.Module || !m.Requires(bundle.Module) {
		return m.Path() == bundle.Module
	}
	cmd := exec.Command("go", "list", "-m", "-json", bundle.Module)
	cmd.Dir = m.Dir
	text, _ := cmd.Output() // without an answer, a copy is the safe choice
	var required struct {
		Version, Dir string
		Replace      *struct{ Version, Dir string }
	}
	if json.Unmarshal(text, &required) != nil {
		return false
	}
	if r := required.Replace; r != nil {
		required.Version, required.Dir = r.Version, r.Dir
	}
	if required.Version == "" { // a folder
		return required.Dir != "" && bundle.DigestOf(os.DirFS(required.Dir)) == bundle.Digest()
	}
	self, ok := debug.ReadBuildInfo()
	return ok && self.Main.Version == required.Version
}
