package script

import (
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

// oldestVersion is the language version that generated code needs.
const oldestVersion = "go1.21"

// Config says where a script is and how the go command should see it.
type Config struct {
	Dir   string   // the working folder; empty for the process's own
	Args  []string // Go files of one folder, or one package
	Env   []string // added to the process's environment
	Flags []string // for the go command
}

// Load compiles the script as `go build` would with the same arguments, then type-checks it.
// If it does not compile, the error is the compiler's message.
func Load(c Config) (*Program, error) {
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports |
			packages.NeedDeps | packages.NeedExportFile | packages.NeedModule | packages.NeedEmbedFiles |
			packages.NeedTypesSizes,
		Dir:        c.Dir,
		BuildFlags: c.Flags,
		Env:        append(os.Environ(), c.Env...),
	}, c.Args...)
	if err != nil {
		return nil, goError(err)
	}
	listed := slices.Collect(packages.Postorder(roots))
	if err := listErrors(listed); err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		// go/packages hides a failure of the go command itself when it was asked to compile.
		cmd := exec.Command("go", slices.Concat([]string{"list", "-export"}, c.Flags, []string{"--"}, c.Args)...)
		cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
		if said, err := cmd.CombinedOutput(); err != nil {
			return nil, errors.New(strings.TrimSpace(string(said)))
		}
	}
	name := strings.Join(c.Args, " ")
	if len(roots) != 1 {
		return nil, fmt.Errorf("%s names %d packages; name one script: its Go files, or its folder", name, len(roots))
	}
	root := roots[0]
	if root.Name != "main" {
		return nil, fmt.Errorf("%s is package %s; name a script, which is package main", name, root.Name)
	}

	p := newProgram(c, root.TypesSizes)
	own := ownPackages(root, listed)
	for _, from := range listed {
		switch {
		case bundle.IsRuntime(from.PkgPath):
		case from != root && !own[from]:
			p.library.listed[from.PkgPath] = libraryOf(from)
		default:
			p.library.own[from.PkgPath] = libraryOf(from)
			if err := p.addListed(from, from == root, own[from]); err != nil {
				return nil, err
			}
		}
	}
	if p.Main.Types.Scope().Lookup("main") == nil {
		return nil, fmt.Errorf("%s: function main is undeclared in the main package", name)
	}
	if helpers := p.Packages[:len(p.Packages)-1]; len(helpers) > 1 {
		order, err := p.PackageOrder()
		slices.SortStableFunc(helpers, func(a, b *Package) int {
			return slices.Index(order, a.Types.Path()) - slices.Index(order, b.Types.Path())
		})
		return p, err
	}
	return p, nil
}

// Parse type-checks a script that is given as text, by base name, and imports only the standard library.
// It is much faster than Load, since the go command is asked only once for each standard package.
func Parse(files map[string]string) (*Program, error) { return new(Parser).Parse(files) }

// A Parser keeps the packages that it has imported, which are most of the cost of a small script.
// Its programs share them, so only one goroutine at a time may use it, or rewrite any of those.
type Parser struct{ empty *Program }

// Parse is as the function Parse.
func (ps *Parser) Parse(files map[string]string) (*Program, error) {
	if ps.empty == nil {
		ps.empty = newProgram(Config{}, types.SizesFor("gc", runtime.GOARCH))
	}
	p := new(*ps.empty)
	pkg := &Package{Own: true, Named: true, GoVersion: newestVersion()}
	for name, text := range files {
		file, err := parseFile(p.Fset, name, []byte(text))
		if err != nil {
			return nil, err
		}
		pkg.Files = append(pkg.Files, file)
	}
	slices.SortFunc(pkg.Files, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	return p, p.add(pkg, "main")
}

func newProgram(c Config, sizes types.Sizes) *Program {
	fset := token.NewFileSet()
	return &Program{Fset: fset, Sizes: sizes, library: newLibrary(c, fset, sizes)}
}

func (p *Program) addListed(from *packages.Package, isMain, own bool) error {
	pkg := &Package{Own: own, Dir: from.Dir, aliases: aliasesOf(from), GoVersion: versionOf(from)}
	pkg.Named, pkg.Cgo = from.PkgPath == "command-line-arguments", usesCgo(from)
	if own && version.Compare(pkg.GoVersion, oldestVersion) < 0 {
		pkg.GoVersion = oldestVersion
	}

	for _, name := range from.CompiledGoFiles {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if own {
			name = filepath.Base(name)
		}
		file, err := parseFile(p.Fset, name, text)
		if err != nil {
			return err
		}
		pkg.Files = append(pkg.Files, file)
	}
	pkg.Excluded = slices.DeleteFunc(slices.Clone(from.IgnoredFiles), func(name string) bool { return filepath.Ext(name) != ".go" })
	assets := slices.Concat(from.EmbedFiles, from.OtherFiles)
	if pkg.Cgo {
		assets = append(assets, from.GoFiles...)
	}
	for _, name := range assets {
		if rel, err := filepath.Rel(from.Dir, name); err == nil {
			pkg.Assets = append(pkg.Assets, filepath.ToSlash(rel))
		}
	}
	if isMain {
		return p.add(pkg, "main")
	}
	pkg.Module = from.Module.Path
	return p.add(pkg, from.PkgPath)
}

// aliasesOf maps the import paths that a package writes to the packages' own, where the two differ.
func aliasesOf(pkg *packages.Package) map[string]string {
	aliases := map[string]string{}
	for written, imported := range pkg.Imports {
		if written != imported.PkgPath {
			aliases[written] = imported.PkgPath
		}
	}
	return aliases
}

func versionOf(pkg *packages.Package) string {
	switch {
	case pkg.Module == nil:
		return newestVersion()
	case pkg.Module.GoVersion == "":
		return "go1.16" // what the go command assumes
	}
	return version.Lang("go" + pkg.Module.GoVersion)
}

func usesCgo(pkg *packages.Package) bool {
	return slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return !slices.Contains(pkg.CompiledGoFiles, name) })
}

// ownPackages finds the packages that may be rewritten. A rewritten package gets a new import path,
// so whatever imports it must be rewritable too, and so must the internal packages that it imports.
func ownPackages(root *packages.Package, listed []*packages.Package) map[*packages.Package]bool {
	own := map[*packages.Package]bool{root: !usesCgo(root)}
	for _, pkg := range listed {
		if m := pkg.Module; pkg != root && m != nil && m.Main && !bundle.IsRuntime(pkg.PkgPath) {
			inModule := strings.HasPrefix(root.Dir+string(filepath.Separator), m.Dir+string(filepath.Separator))
			own[pkg] = inModule && !usesCgo(pkg) && len(pkg.OtherFiles) == 0
		}
	}
	for changed := true; changed; {
		changed = false
		for _, pkg := range listed {
			for _, imported := range pkg.Imports {
				internal := imported.Module != nil && strings.Contains(imported.PkgPath+"/", "/internal/")
				switch {
				case !own[pkg] && own[imported]:
					own[imported], changed = false, true
				case own[pkg] && pkg != root && !own[imported] && internal:
					own[pkg], changed = false, true
				}
			}
		}
	}
	return own
}

// listErrors gathers what the go command said about the packages, without repeats.
func listErrors(listed []*packages.Package) error {
	var messages []string
	for _, pkg := range listed {
		for _, e := range pkg.Errors {
			message := strings.TrimSpace(e.Msg)
			if heading, rest, ok := strings.Cut(message, "\n"); ok && strings.HasPrefix(heading, "# ") {
				message = rest
			}
			if e.Pos != "" && e.Pos != "-" {
				message = e.Pos + ": " + message
			}
			if !slices.Contains(messages, message) {
				messages = append(messages, message)
			}
		}
	}
	if len(messages) == 0 {
		return nil
	}
	return errors.New(strings.Join(messages, "\n"))
}

// goError takes the go command's own words out of the wrapping that go/packages gives them.
func goError(err error) error {
	if _, said, ok := strings.Cut(err.Error(), "stderr: "); ok && strings.TrimSpace(said) != "" {
		return errors.New(strings.TrimSpace(said))
	}
	return err
}

// newestVersion is the language version of a script that belongs to no module:
// the newest that the type checker in this program knows.
func newestVersion() string {
	return build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1]
}
