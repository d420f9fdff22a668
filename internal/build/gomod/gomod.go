// Package gomod reads a user's go.mod file.
package gomod

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// A Module is a folder with a go.mod file.
type Module struct {
	Dir  string // absolute
	Text []byte
	File *modfile.File
}

// Find returns the module that holds the absolute path dir, which need not exist, or nil if there is none.
func Find(dir string) (*Module, error) {
	for {
		name := filepath.Join(dir, "go.mod")
		// As the go command does, ignore a go.mod that was left in the system's temporary folder.
		if info, err := os.Stat(name); err == nil && !info.IsDir() && dir != filepath.Clean(os.TempDir()) {
			return Open(dir, name)
		} else if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if filepath.Dir(dir) == dir {
			return nil, nil
		}
		dir = filepath.Dir(dir)
	}
}

// Open reads the module whose root is dir from the named file, which is its go.mod unless the go command is given -modfile.
func Open(dir, name string) (*Module, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(name, text, nil)
	if err != nil {
		return nil, err
	}
	if file.Module == nil {
		return nil, fmt.Errorf("%s has no module line; add one with go mod edit -module=PATH", name)
	}
	return &Module{dir, text, file}, nil
}

// Path returns the module's path.
func (m *Module) Path() string { return m.File.Module.Mod.Path }

// ImportPath returns the import path of a folder in the module.
func (m *Module) ImportPath(dir string) string {
	rel, err := filepath.Rel(m.Dir, dir)
	if err != nil || !filepath.IsLocal(rel) {
		return m.Path()
	}
	return path.Join(m.Path(), filepath.ToSlash(rel))
}

// GoVersion returns the module's language version, such as "go1.22".
func (m *Module) GoVersion() string {
	if m.File.Go == nil {
		return "go1.16" // what the go command assumes
	}
	return version.Lang("go" + m.File.Go.Version)
}

// Requires reports whether go.mod lists the module with the given path.
func (m *Module) Requires(path string) bool {
	return slices.ContainsFunc(m.File.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
}
