package driver

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/gomod"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A location says where a script is, and how to name it to the go command.
type location struct {
	dir        string // the script's folder, as the user would write it
	abs        string
	name       string // of the program: the first file's without .go, or the folder's
	folderName string
	files      []string // base names, if the script is files that were named, and not its folder's package
	allFiles   bool     // those are all the files of that package
	// readings are the ways to name the script to the go command. The first that compiles is right.
	readings []reading
	config   script.Config // once loaded, that of the right reading; until then it has no Args
}

type reading struct {
	args  []string
	whole bool // it is the folder's package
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
	if err := l.checkWritten(); err != nil {
		return nil, err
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
	l.folderName = filepath.Base(real)
	if l.name = l.folderName; l.files != nil {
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
	read := func(whole bool, files ...string) reading {
		r := reading{whole: whole}
		for _, name := range files {
			r.args = append(r.args, "."+string(filepath.Separator)+filepath.Join(seen, name))
		}
		return r
	}
	pkg, err := build.ImportDir(l.abs, 0)
	members := append(pkg.GoFiles, pkg.CgoFiles...)
	l.allFiles = len(members) > 0 && slices.Equal(slices.Sorted(slices.Values(l.files)), slices.Sorted(slices.Values(members)))
	whole, named := read(true, "."), read(false, l.files...)
	if theirs == nil { // outside a module, the go command takes only files
		whole = read(true, members...)
	}
	_, empty := errors.AsType[*build.NoGoError](err)
	switch {
	case l.files == nil && theirs == nil && empty:
		return nil, fmt.Errorf("%s has no Go files to build; name the script's files", l.dir)
	case l.files == nil && theirs == nil && len(members) == 0:
		return nil, err
	case l.files == nil:
		l.readings = []reading{whole}
	// One file of a program stands for the program, as $GOFILE must. In a folder of separate scripts it stands alone.
	case len(l.files) > 1 || err != nil || !slices.Contains(members, l.files[0]) || mainFunctions(l.abs, members) != 1:
		l.readings = []reading{named}
	case theirs != nil && version.Compare(theirs.GoVersion(), "go1.22") < 0:
		// A file by itself has newer loop variables than this module's packages, and must mean what it does to go run.
		l.readings = []reading{named, whole}
	default:
		l.readings = []reading{whole, named}
	}
	return l, nil
}

// SameScript reports whether two lists of files, or folders, name one program.
func SameScript(a, b []string) bool {
	x, errX := locate(a)
	y, errY := locate(b)
	if errX != nil || errY != nil || x.abs != y.abs {
		return false
	}
	isPackage := func(l *location) bool {
		return l.allFiles || slices.ContainsFunc(l.readings, func(r reading) bool { return r.whole })
	}
	return slices.Equal(x.files, y.files) || isPackage(x) && isPackage(y)
}

// mainFunctions counts the files that declare main.
func mainFunctions(dir string, names []string) (count int) {
	for _, name := range names {
		file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution) // the go command reports errors
		if file != nil && slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
			f, ok := decl.(*ast.FuncDecl)
			return ok && f.Recv == nil && f.Name.Name == "main"
		}) {
			count++
		}
	}
	return count
}

// load loads the script. If no reading compiles, the error is that of the first.
func (l *location) load() (*script.Program, error) {
	var first error
	for _, r := range l.readings {
		l.config.Args = r.args
		p, err := script.Load(l.config)
		if err == nil {
			if r.whole {
				l.files = nil
			}
			return p, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// checkWritten refuses makeparallel's own output as a script. Files that cannot be read are left for the go command to report.
func (l *location) checkWritten() error {
	names := l.files
	if names == nil {
		names, _ = fs.Glob(os.DirFS(l.dir), "*.go")
	}
	for _, name := range names {
		if text, _ := os.ReadFile(filepath.Join(l.dir, name)); output.IsGenerated(text) {
			return fmt.Errorf("%s was generated by makeparallel; name the script that it was made from", filepath.Join(l.dir, name))
		}
	}
	return nil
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
