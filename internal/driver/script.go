package driver

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/makeparallel/makeparallel/internal/gomod"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A location says where a script is, and how to name it to the go command.
type location struct {
	dir    string // the script's folder, as the user would write it
	abs    string
	name   string   // of the program: the first file's without .go, or the folder's
	files  []string // base names, if files were named
	config script.Config
}

// locate finds the script that args name: Go files of one folder, or a folder.
func locate(args []string) (*location, error) {
	l := new(location)
	for _, arg := range args {
		info, err := os.Stat(arg)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: no such file or folder; name the script's Go files, or its folder", arg)
		case err != nil:
			return nil, err
		case info.IsDir() && len(args) == 1:
			l.dir = filepath.Clean(arg)
		case info.IsDir() || !strings.HasSuffix(arg, ".go"):
			return nil, fmt.Errorf("%s is not a Go file; name the script's Go files, or its folder alone", arg)
		case strings.HasSuffix(arg, "_test.go"):
			return nil, fmt.Errorf("%s is a test, so it is no part of the script; leave it out, or name the folder", arg)
		case l.dir != "" && l.dir != filepath.Dir(arg):
			return nil, fmt.Errorf("%s and %s are in different folders; a script's files must be in one", args[0], arg)
		default:
			l.dir, l.files = filepath.Dir(arg), append(l.files, filepath.Base(arg))
		}
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if l.abs, err = filepath.Abs(l.dir); err != nil {
		return nil, err
	}
	real, err := filepath.EvalSymlinks(l.abs)
	if err != nil {
		return nil, err
	}
	if l.name = filepath.Base(real); l.files != nil {
		l.name = strings.TrimSuffix(l.files[0], ".go")
	}

	// The go command runs here, so that its messages name files as the user does, unless the script is in another module.
	theirs, err := gomod.Find(l.abs)
	if err != nil {
		return nil, err
	}
	seen, err := filepath.Rel(cwd, l.abs)
	if ours, _ := gomod.Find(cwd); err != nil || (ours == nil) != (theirs == nil) || ours != nil && ours.Dir != theirs.Dir {
		l.config.Dir, seen = l.abs, "."
	}
	files := l.files
	if files == nil && theirs == nil { // outside a module, the go command takes only files
		pkg, err := build.ImportDir(l.abs, 0)
		if _, empty := errors.AsType[*build.NoGoError](err); empty {
			return nil, fmt.Errorf("%s has no Go files to build; name the script's files", l.dir)
		}
		if files = append(pkg.GoFiles, pkg.CgoFiles...); len(files) == 0 {
			return nil, err
		}
	}
	if files == nil {
		files = []string{"."}
	}
	for _, name := range files {
		l.config.Args = append(l.config.Args, "."+string(filepath.Separator)+filepath.Join(seen, name))
	}
	return l, nil
}

// relative names a file from the script's folder, so that headers are the same wherever the command runs.
func (l *location) relative(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		if rel, err := filepath.Rel(l.abs, abs); err == nil {
			return filepath.ToSlash(rel)
		}
	}
	return filepath.Base(name)
}
