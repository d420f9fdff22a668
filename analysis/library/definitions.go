package library

import (
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Definition writes out a library's function that calls its last argument in a loop, so that the loop can have a stage.
type Definition struct {
	Params []string
	// Body is Go text. In it $result stands for the type of the result, $self for the
	// function as the script names it, and $files for the package Files.
	Body string
	// Lists says that it lists a tree ahead of the calls, so those must change no file or folder.
	Lists bool

	module *module
}

// Files is the runtime's package that reads files and folders ahead.
const Files = Runtime + "files"

// DefinitionOf returns that of the function which s calls by name, or nil.
func DefinitionOf(s *ir.Stmt) *Definition {
	ref, named := s.Callee.(*ir.FuncRef)
	if !named || s.Op != ir.Call {
		return nil
	}
	if d := definitions[ref.Object.FullName()]; d != nil && d.module.holdsAt(ref.Version) {
		return d
	}
	return nil
}

var definitions = map[string]*Definition{
	"path/filepath.Walk":    walk("Walk", "Info", "root"),
	"path/filepath.WalkDir": walk("WalkDir", "Entry", "root"),
	"io/fs.WalkDir":         walk("WalkFS", "Entry", "dir", "root"),

	lo.path + ".Map":     overItems("out := make($result, len(items))", "out[i] = each(items[i], i)"),
	lo.path + ".Filter":  overItems("out := make($result, 0, len(items))", "if each(items[i], i) { out = append(out, items[i]) }"),
	lo.path + ".FlatMap": overItems("out := make($result, 0, len(items))", "out = append(out, each(items[i], i)...)"),
	lo.path + ".GroupBy": overItems("out := make($result)", "key := each(items[i])\nout[key] = append(out[key], items[i])"),
	lo.path + ".KeyBy":   overItems("out := make($result, len(items))", "key := each(items[i])\nout[key] = items[i]"),
	lo.path + ".CountBy": overItems("out := 0", "if each(items[i]) { out++ }"),
	lo.path + ".ForEach": {Params: []string{"items", "each"}, Body: "for i := range items {\neach(items[i], i)\n}", module: lo},
}

// Before these versions an element was read only once, which a function that changes it could tell.
var lo = &module{"github.com/samber/lo", "v1.46.0", "v1.53.99"}

func overItems(start, turn string) *Definition {
	return &Definition{Params: []string{"items", "each"}, Body: start + "\nfor i := range items {\n" + turn + "\n}\nreturn out", module: lo}
}

func walk(begin, field string, params ...string) *Definition {
	args := strings.Join(params, ", ")
	return &Definition{Params: append(params, "visit"), Lists: true, Body: `if !$files.Imitates() {
			return $self(` + args + `, visit)
		}
		tree := $files.` + begin + `(` + args + `)
		for tree.Next() {
			for i, next := range tree.Visits() {
				if err := visit(next.Path, next.` + field + `, next.Err); err != nil {
					if !tree.Skip(i, err) {
						return err
					}
					break
				}
			}
		}
		return nil`}
}
