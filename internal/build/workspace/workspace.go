// Package workspace builds a generated program without writing to the user's module.
//
// The program and the runtime become modules in the cache, and a go.work file joins them to the user's
// modules, which are used where they are. So each keeps its own language version, the user's
// requirements and replacements apply, and assembly builds, which it does not from an overlay.
package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Workspace is a folder in the cache from which one program can be built.
type Workspace struct {
	Dir   string
	flags []string
	env   []string
}

// Use builds with one more tag than the user's, and with further settings for the go command.
func (w *Workspace) Use(u *User, tag string, env []string) {
	w.flags, w.env = append(w.flags, "-tags="+strings.TrimPrefix(u.flag("tags")+","+tag, ",")), env
}

// New links p and stores it in the cache.
func New(u *User, p *script.Program) (*Workspace, error) {
	// A path below the script's own may import the same internal packages.
	t := link.Target{ImportPath: path.Join(u.importPath(p.Main.Dir), "makeparallel.build"), GoVersion: p.Main.GoVersion, Runtime: bundle.Runtime}
	if module.CheckImportPath(t.ImportPath) != nil {
		t.ImportPath = path.Join(u.modules[0].Path(), "makeparallel.build")
	}
	if u.flag("trimpath") != "true" {
		t.SourceDir = func(_, dir string) string { return filepath.ToSlash(dir) }
	}
	program, err := link.Link(p, t, "a script")
	if err != nil {
		return nil, err
	}
	needs, err := bundle.Require(program.Runtime)
	if err != nil {
		return nil, err
	}
	work, err := workFile(u, len(program.Runtime) > 0)
	if err != nil {
		return nil, err
	}
	mod, err := modfile.Parse("go.mod", modText(t.ImportPath, t.GoVersion), nil)
	if err != nil {
		return nil, err
	}
	needs.AddTo(mod)

	// The user's vendor folder does not fit this workspace, so each module in it becomes
	// a replacement, whose go.mod file an overlay supplies.
	files, overlay := output.Files{}, map[string]string{}
	for i, v := range u.vendored() {
		dir := filepath.Join(u.root, "vendor", filepath.FromSlash(v.Path))
		name := fmt.Sprintf("vendored/%d.mod", i)
		files[name], overlay[filepath.Join(dir, "go.mod")] = modText(v.Path, v.goVersion), name
		mod.AddNewRequire(v.Path, v.Version.Version, true)
		if err := work.AddReplace(v.Path, "", dir, ""); err != nil {
			return nil, err
		}
	}
	w := &Workspace{flags: []string{"-mod=readonly", "-buildvcs=false"}}
	if len(overlay) > 0 {
		if files["overlay.json"], err = json.Marshal(map[string]map[string]string{"Replace": overlay}); err != nil {
			return nil, err
		}
		w.flags = append(w.flags, "-overlay=overlay.json")
	}

	for name, text := range program.Files {
		files["program/"+name] = text
	}
	files["program/go.mod"], files["program/go.sum"] = modfile.Format(mod.Syntax), needs.Sums()
	work.Cleanup()
	files["go.work"] = modfile.Format(work.Syntax)
	if sums, err := os.ReadFile(u.env.GOWORK + ".sum"); err == nil {
		files["go.work.sum"] = sums
	}
	w.Dir, err = Store("build", files)
	return w, err
}

func modText(modulePath, goVersion string) []byte {
	return fmt.Appendf(nil, "module %s\n\ngo %s\n", modfile.AutoQuote(modulePath), strings.TrimPrefix(goVersion, "go"))
}

func workFile(u *User, withRuntime bool) (*modfile.WorkFile, error) {
	toolchain, _, _ := strings.Cut(strings.Fields(u.env.GOVERSION + " ?")[0], "-")
	toolchain = slices.MaxFunc([]string{bundle.GoVersion + ".0", toolchain}, version.Compare)
	work, err := modfile.ParseWork("go.work", fmt.Appendf(nil, "go %s\n\nuse ./program\n", toolchain[len("go"):]), nil)
	if err != nil {
		return nil, err
	}
	for _, m := range u.modules {
		work.AddNewUse(m.Dir, "")
	}
	if withRuntime && !u.has(bundle.Module) {
		dir, err := StoreRuntime()
		if err != nil {
			return nil, err
		}
		work.AddNewUse(dir, "")
	}
	// The standard library must behave as it does for the user's own programs.
	settings := u.godebug
	if u.goVersion != "" {
		oldest := slices.MaxFunc([]string{u.goVersion, "go1.20"}, version.Compare)
		settings = append([]*modfile.Godebug{{Key: "default", Value: oldest}}, settings...)
	}
	for _, setting := range settings {
		err = cmp.Or(err, work.AddGodebug(setting.Key, setting.Value))
	}
	for _, r := range u.replace {
		to := r.New.Path
		if r.New.Version == "" {
			to = u.absolute(to)
		}
		err = cmp.Or(err, work.AddReplace(r.Old.Path, r.Old.Version, to, r.New.Version))
	}
	return work, err
}

// StoreRuntime writes the whole runtime as a module that requires nothing: a program's own
// go.mod names the published modules that it needs, so no other program needs the network.
func StoreRuntime() (string, error) {
	files, err := bundle.Files()
	if err != nil {
		return "", err
	}
	files["go.mod"] = modText(bundle.Module, bundle.GoVersion+".0")
	return Store("runtime", files)
}

// Build writes the program to the path exe. The flags are added to the go command's.
func (w *Workspace) Build(exe string, flags ...string) error {
	exe, err := filepath.Abs(exe)
	if err != nil {
		return err
	}
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", exe}, w.flags, flags, []string{"./program"})...)
	cmd.Dir = w.Dir
	cmd.Env = append(append(cmd.Environ(), w.env...), "GOWORK="+filepath.Join(w.Dir, "go.work"))
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the generated program in %s:\n%s", w.Dir, cmp.Or(strings.TrimSpace(string(said)), err.Error()))
	}
	return nil
}

// Cached builds the program in the cache, under the given name, and returns its path.
func (w *Workspace) Cached(name string) (string, error) {
	private, err := os.MkdirTemp(w.Dir, "link")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(private)
	exe, next := filepath.Join(w.Dir, "bin", name), filepath.Join(private, name)
	// Others may be running exe, so it is replaced in one step. Given the old program, go links only if it is stale.
	_ = os.Link(exe, next)
	if err := w.Build(next); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(exe), 0o777); err != nil {
		return "", err
	}
	return exe, os.Rename(next, exe)
}
