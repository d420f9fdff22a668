package journal

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ToolVerb is the first argument with which the go command calls this program back; pass the rest to Tool.
const ToolVerb = "-journal-toolexec"

//go:embed hook.go
var hook string

// notes gives the statements that start each function of package os. Numbers stand for its parameters.
var notes = map[string]string{
	"OpenFile":     `if $2&(O_WRONLY|O_RDWR|O_CREATE|O_TRUNC) != 0 { journalNote("write", $1) };`,
	"Truncate":     `journalNote("write", $1);`,
	"Chmod":        `journalNote("write", $1);`,
	"Chtimes":      `journalNote("write", $1);`,
	"Mkdir":        `journalNote("create", $1);`,
	"Symlink":      `journalNote("create", $2);`,
	"Link":         `journalNote("write", $1); journalNote("create", $2);`,
	"Remove":       `journalNote("remove", $1);`,
	"RemoveAll":    `journalNote("remove", $1);`,
	"Rename":       `journalNote("remove", $1); journalNote("remove", $2);`,
	"OpenRoot":     `journalNote("unseen", "os.Root");`,
	"StartProcess": `journalNote("unseen", "the command "+$1);`,
}

// marker is a compiler flag of no effect. It tells Tool which compilation to change, and keeps
// the changed package apart from the true one in the go command's cache.
var marker = fmt.Sprintf("-D=journal%x", sha256.Sum256(fmt.Append(nil, hook, notes)))

// BuildFlags returns the go command's flags for a program that keeps a journal.
// They use -toolexec, as an overlay may not change a toolchain that is in the module cache.
func BuildFlags() ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	quote := `"`
	if strings.Contains(self, quote) {
		quote = "'"
	}
	return []string{"-toolexec=" + quote + self + quote + " " + ToolVerb, "-gcflags=os=" + marker}, nil
}

// Tool runs one of the go command's tools, and adds the hook if that is the compiler at work on package os.
func Tool(args []string) error {
	if slices.Contains(args, marker) {
		dir, err := os.MkdirTemp("", "makeparallel-os-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if args, err = addHook(args, dir); err != nil {
			return err
		}
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

// addHook returns the compiler's arguments with the files of package os replaced by copies in dir.
func addHook(args []string, dir string) ([]string, error) {
	args = slices.Clone(args)
	found := 0
	for i, name := range args {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range slices.Backward(file.Decls) {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && notes[f.Name.Name] != "" {
				text = slices.Insert(text, int(f.Body.Lbrace-file.FileStart)+1, []byte(noteFor(f))...)
				found++
			}
		}
		args[i] = filepath.Join(dir, filepath.Base(name))
		if err := os.WriteFile(args[i], fmt.Appendf(nil, "//line %s:1\n%s", name, text), 0o666); err != nil {
			return nil, err
		}
	}
	if found != len(notes) {
		return nil, errors.New("this release of makeparallel does not know this Go's package os, so it cannot protect your files; update makeparallel")
	}
	name := filepath.Join(dir, "journal.go")
	return append(args, name), os.WriteFile(name, []byte(strings.TrimPrefix(hook, "//go:build ignore")), 0o666)
}

func noteFor(f *ast.FuncDecl) string {
	note, n := notes[f.Name.Name], 0
	for _, field := range f.Type.Params.List {
		for _, name := range field.Names {
			n++
			note = strings.ReplaceAll(note, fmt.Sprint("$", n), name.Name)
		}
	}
	return note
}
