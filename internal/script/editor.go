package script

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// GeneratedName is the file name in the position of text that stands for no line of the script.
	GeneratedName = "<generated>"
	// Generated is the directive that ends the effect of an earlier [Program.Directive].
	Generated = "/*line " + GeneratedName + ":1:1*/"
)

// Directive returns a comment that gives the text after it the position pos. As with any line directive,
// later lines count on from there, up to the next directive or [Generated].
func (p *Program) Directive(pos token.Pos) string {
	at := p.Fset.Position(pos)
	if at.Column == 0 {
		return fmt.Sprintf("/*line %s:%d*/", at.Filename, at.Line)
	}
	return fmt.Sprintf("/*line %s:%d:%d*/", at.Filename, at.Line, at.Column)
}

// Source returns a node's text for use elsewhere: it keeps its position, and what follows it is generated.
func (p *Program) Source(n ast.Node) string {
	return p.Directive(n.Pos()) + p.Text(n.Pos(), n.End()) + Generated
}

// LeftOut returns lines of comment that name the fields which generated code drops, or "" if there are none.
func LeftOut(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	var lines []string
	for some := range slices.Chunk(fields, 8) {
		lines = append(lines, strings.Join(some, ", "))
	}
	return "// It leaves out " + strings.Join(lines, ",\n// ") + ", which nothing reads.\n"
}

// An Editor gathers edits to the text of a program's Own packages.
//
// Untouched text keeps its position. The first line of new text has the position of the edit, and its
// other lines are generated, unless it has directives of its own. Edits may not overlap; insertions at
// one position appear in the order made, before a replacement that starts there.
type Editor struct {
	program *Program
	edits   map[*File][]edit
	added   []*addedFile
	imports map[importKey]string
	names   map[*Package]map[string]bool
	given   []givenName
	numbers map[givenName]int // the last that was put after each base
}

type givenName struct {
	pkg  *Package
	name string
}

type edit struct {
	pos, end token.Pos
	text     string
}

type addedFile struct {
	pkg           *Package
	wanted, name  string
	imports, body strings.Builder
}

type importKey struct {
	pkg  *Package
	file string // empty for the name that the whole package uses for path
	path string
}

// Edit starts a round of edits.
func (p *Program) Edit() *Editor {
	return &Editor{program: p, edits: map[*File][]edit{}, imports: map[importKey]string{}, names: map[*Package]map[string]bool{}, numbers: map[givenName]int{}}
}

// Insert puts text just before pos.
func (e *Editor) Insert(pos token.Pos, text string) { e.Replace(pos, pos, text) }

// Replace puts text in place of the source from pos up to end.
func (e *Editor) Replace(pos, end token.Pos, text string) {
	_, file := e.program.FileOf(pos)
	e.edits[file] = append(e.edits[file], edit{pos, end, text})
}

// Try keeps the edits that f makes to existing files only if it returns true.
func (e *Editor) Try(f func() bool) bool {
	edits, imports, numbers := maps.Clone(e.edits), maps.Clone(e.imports), maps.Clone(e.numbers)
	outer := e.given
	e.given = nil
	kept := f()
	if !kept {
		e.edits, e.imports, e.numbers = edits, imports, numbers
		for _, name := range e.given {
			delete(e.names[name.pkg], name.name)
		}
		e.given = nil
	}
	e.given = append(outer, e.given...)
	return kept
}

// Fresh returns a name, base itself if possible, that appears nowhere in pkg, is not predeclared,
// and has not been returned before.
func (e *Editor) Fresh(pkg *Package, base string) string {
	taken := e.namesIn(pkg)
	name := base
	// Numbering goes on from where it stopped, or a script with many loops would take time by their square.
	for n := max(2, e.numbers[givenName{pkg, base}]); taken[name] || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; n++ {
		name, e.numbers[givenName{pkg, base}] = base+strconv.Itoa(n), n
	}
	taken[name], e.given = true, append(e.given, givenName{pkg, name})
	return name
}

// namesIn returns the names that pkg declares in any scope or imports with a dot, and those given out since.
// Fields and methods are left out: they collide with nothing.
func (e *Editor) namesIn(pkg *Package) map[string]bool {
	if e.names[pkg] == nil {
		taken := map[string]bool{}
		for _, scope := range pkg.Info.Scopes {
			for _, name := range scope.Names() {
				taken[name] = true
			}
		}
		for id, object := range pkg.Info.Defs {
			if _, isLabel := object.(*types.Label); isLabel || object != nil && object.Parent() != nil {
				taken[id.Name] = true
			}
		}
		e.names[pkg] = taken
	}
	return e.names[pkg]
}

// importName returns the name that pkg uses for an import path: one that no other declaration shadows anywhere.
func (e *Editor) importName(pkg *Package, importPath string) string {
	key := importKey{pkg, "", importPath}
	if e.imports[key] != "" {
		return e.imports[key]
	}
	base := path.Base(importPath)
	if imported := e.program.Package(importPath); imported != nil {
		base = imported.Types.Name()
	} else if imported := e.program.Library(importPath); imported != nil {
		base = imported.Name
	} else if len(base) == 2 && base[0] == 'v' { // math/rand/v2
		base = path.Base(path.Dir(importPath))
	}
	var present []string
	shadowed := map[string]bool{}
	note := func(scope *types.Scope) {
		for _, name := range scope.Names() {
			if imported, ok := scope.Lookup(name).(*types.PkgName); ok && imported.Imported().Path() == importPath {
				present = append(present, name)
			} else {
				shadowed[name] = true
			}
		}
	}
	note(pkg.Types.Scope())
	for _, scope := range pkg.Info.Scopes {
		note(scope)
	}
	if present = slices.DeleteFunc(present, func(name string) bool { return shadowed[name] }); len(present) > 0 {
		e.imports[key] = slices.Min(present)
	} else {
		e.imports[key] = e.Fresh(pkg, base)
	}
	return e.imports[key]
}

// Import makes a package available in the file that holds pos, and returns its name there.
// The name is the same in all files of the package, and is shadowed nowhere.
func (e *Editor) Import(pos token.Pos, importPath string) string {
	pkg, file := e.program.FileOf(pos)
	name := e.importName(pkg, importPath)
	if key := (importKey{pkg, file.Name, importPath}); e.imports[key] == "" && pkg.Info.Scopes[file.Syntax].Lookup(name) == nil {
		e.imports[key] = name
		e.Insert(file.Syntax.Name.End(), fmt.Sprintf("; import %s %q", name, importPath))
	}
	return name
}

// Type returns the source of t for the file that holds pos, into which it imports what that needs.
func (e *Editor) Type(pos token.Pos, t types.Type) string {
	home, _ := e.program.FileOf(pos)
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == home.Types {
			return ""
		}
		return e.Import(pos, pkg.Path())
	})
}

// MayImport reports whether the rule for internal packages surely lets from import a package. The script has no path of
// its own, so it is judged by what it imports already.
func MayImport(from *types.Package, importPath string) bool {
	owner := func(importPath string) string {
		slashed := "/" + importPath + "/"
		return slashed[:strings.LastIndex(slashed, "/internal/")+1]
	}
	root := owner(importPath)
	return root == "" || root != "/" && strings.HasPrefix("/"+from.Path()+"/", root) ||
		slices.ContainsFunc(from.Imports(), func(pkg *types.Package) bool { return strings.HasPrefix(owner(pkg.Path()), root) && root != "/" })
}

// ImportIn is Import for the file that Append writes under the given name.
func (e *Editor) ImportIn(pkg *Package, fileName, importPath string) string {
	file := e.addedFile(pkg, fileName)
	name := e.importName(pkg, importPath)
	if key := (importKey{pkg, file.name, importPath}); e.imports[key] == "" {
		e.imports[key] = name
		fmt.Fprintf(&file.imports, "import %s %q\n", name, importPath)
	}
	return name
}

// Append adds declarations to a new file of pkg. The file gets another name if pkg already has one called so.
func (e *Editor) Append(pkg *Package, fileName, declarations string) {
	fmt.Fprintf(&e.addedFile(pkg, fileName).body, "\n%s\n%s\n", Generated, declarations)
}

func (e *Editor) addedFile(pkg *Package, wanted string) *addedFile {
	for _, file := range e.added {
		if file.pkg == pkg && file.wanted == wanted {
			return file
		}
	}
	file := &addedFile{pkg: pkg, wanted: wanted, name: wanted}
	taken := func(f *File) bool { return strings.EqualFold(f.Name, file.name) }
	for n := 2; slices.ContainsFunc(pkg.Files, taken); n++ {
		file.name = strings.TrimSuffix(wanted, ".go") + strconv.Itoa(n) + ".go"
	}
	e.added = append(e.added, file)
	return file
}

// Changes returns the edited files.
func (e *Editor) Changes() ([]Change, error) {
	for key := range e.imports {
		if !MayImport(key.pkg.Types, key.path) {
			return nil, fmt.Errorf("package %s may not import %s", key.pkg.Types.Path(), key.path)
		}
	}
	var changes []Change
	for _, pkg := range e.program.Packages {
		for _, file := range pkg.Files {
			if len(e.edits[file]) > 0 {
				text, err := e.splice(file)
				if err != nil {
					return nil, err
				}
				changes = append(changes, Change{pkg.Types.Path(), file.Name, text})
			}
		}
	}
	for _, file := range e.added {
		text := fmt.Appendf(nil, "package %s\n\n%s%s", file.pkg.Types.Name(), &file.imports, &file.body)
		changes = append(changes, Change{file.pkg.Types.Path(), file.name, text})
	}
	return changes, nil
}

// Apply returns the program with the edits made. It fails with [ErrInitOrder] if they reorder its initialisers.
func (e *Editor) Apply() (*Program, error) {
	next, err := e.ApplyReordering()
	if err == nil && !initialisesAlike(e.program, next) || isInitCycle(err) {
		return nil, ErrInitOrder
	}
	return next, err
}

// ApplyReordering is Apply for edits that are meant to change the order of initialisation.
func (e *Editor) ApplyReordering() (*Program, error) {
	changes, err := e.Changes()
	if err != nil {
		return nil, err
	}
	return e.program.Rewrite(changes)
}

func (e *Editor) splice(file *File) ([]byte, error) {
	edits := slices.Clone(e.edits[file])
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(a.end, b.end)) })
	var out []byte
	start := file.Syntax.FileStart
	done := start
	for _, edit := range edits {
		if edit.pos < done || edit.end < edit.pos || edit.end > file.Syntax.FileEnd {
			return nil, fmt.Errorf("%s: edits overlap", e.program.Fset.Position(edit.pos))
		}
		out = append(out, file.Text[done-start:edit.pos-start]...)
		if edit.pos == file.Syntax.FileEnd && !bytes.HasSuffix(out, []byte("\n")) {
			out = append(out, '\n') // the file may end in a line comment
		}
		out = append(out, markGenerated(edit.text)...)
		if bytes.HasSuffix(out, []byte("/")) {
			out = append(out, ' ')
		}
		out = append(out, e.program.Directive(edit.end)...)
		done = edit.end
	}
	return append(out, file.Text[done-start:]...), nil
}

// markGenerated puts the Generated directive before the first token that is on a later line of text,
// unless another directive comes before it.
func markGenerated(text string) string {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(text), nil, scanner.ScanComments)
	for {
		pos, tok, literal := tokens.Scan()
		switch {
		case tok == token.EOF, tok == token.COMMENT && strings.HasPrefix(literal, "/*line "):
			return text
		case file.Line(pos) > 1 && tok != token.SEMICOLON && tok != token.COMMENT:
			return text[:file.Offset(pos)] + Generated + text[file.Offset(pos):]
		}
	}
}
