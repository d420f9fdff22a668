// Package workspace builds a generated program without writing to the user's module.
//
// The program and the runtime become modules in the cache, and a go.work file joins them to the user's
// modules, which are used where they are. So each keeps its own language version, the user's
// requirements and replacements apply, and assembly builds, which it does not from an overlay.
package workspace

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"maps"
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
	const name = "makeparallel.build"
	t := link.Target{ImportPath: name, GoVersion: p.Main.GoVersion, Runtime: bundle.Runtime}
	if m := u.moduleOf(p.Main.Dir); m != nil {
		// A path below the script's own may import the same internal packages.
		if t.ImportPath = path.Join(m.ImportPath(p.Main.Dir), name); module.CheckImportPath(t.ImportPath) != nil {
			t.ImportPath = path.Join(m.Path(), name)
		}
	}
	if u.flag("trimpath") != "true" {
		t.SourceDir = func(_, dir string) string { return filepath.ToSlash(dir) }
	}
	program, err := link.Link(p, t, "a script")
	if err != nil {
		return nil, err
	}
	d, err := newDraft(u, t.ImportPath, t.GoVersion, program.Runtime)
	if err != nil {
		return nil, err
	}
	for name, text := range program.Files {
		d.files["program/"+name] = text
	}
	return d.store()
}

// A draft is a workspace that has not been stored.
type draft struct {
	work       *modfile.WorkFile
	mod        *modfile.File // of the module in the folder "program", which states what the runtime requires
	hasRuntime bool
	files      output.Files
	overlay    map[string][]byte // what the go command reads in place of the files with these absolute paths
}

func newDraft(u *User, modulePath, goVersion string, runtime []*bundle.Package) (*draft, error) {
	needs, err := bundle.Require(runtime)
	if err != nil {
		return nil, err
	}
	d := &draft{hasRuntime: len(runtime) > 0, files: output.Files{"program/go.sum": needs.Sums()}, overlay: map[string][]byte{}}
	if d.work, err = workFile(u, d.hasRuntime); err != nil {
		return nil, err
	}
	if d.mod, err = modfile.Parse("go.mod", modText(modulePath, goVersion), nil); err != nil {
		return nil, err
	}
	needs.AddTo(d.mod)
	if sums, err := os.ReadFile(u.env.GOWORK + ".sum"); err == nil {
		d.files["go.work.sum"] = sums
	}
	if u.modfile != "" { // a workspace cannot be given that flag
		sums, _ := os.ReadFile(strings.TrimSuffix(u.modfile, ".mod") + ".sum") // there may be none
		d.overlay[u.env.GOMOD], d.overlay[filepath.Join(u.root, "go.sum")] = u.modules[0].Text, sums
	}
	return d, d.useVendor(u, needs)
}

func (d *draft) store() (w *Workspace, err error) {
	d.work.Cleanup()
	d.files["go.work"], d.files["program/go.mod"] = modfile.Format(d.work.Syntax), modfile.Format(d.mod.Syntax)
	if len(d.overlay) > 0 {
		// The list must name its files by absolute path, so they are stored first, in a folder of their own.
		contents, replace := output.Files{}, map[string]string{}
		for i, name := range slices.Sorted(maps.Keys(d.overlay)) {
			replace[name] = fmt.Sprintf("%d/%s", i, filepath.Base(name))
			contents[replace[name]] = d.overlay[name]
		}
		dir, err := Store("build", contents)
		if err != nil {
			return nil, err
		}
		for name, stored := range replace {
			replace[name] = filepath.Join(dir, stored)
		}
		if d.files["overlay.json"], err = json.Marshal(map[string]map[string]string{"Replace": replace}); err != nil {
			return nil, err
		}
	}
	w = &Workspace{flags: []string{"-mod=readonly", "-modfile=", "-buildvcs=false"}}
	if w.Dir, err = Store("build", d.files); len(d.overlay) > 0 {
		w.flags = append(w.flags, "-overlay="+filepath.Join(w.Dir, "overlay.json"))
	}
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

// command returns a go command that runs in dir and sees the workspace.
func (w *Workspace) command(dir, verb string, args []string) *exec.Cmd {
	cmd := exec.Command("go", slices.Concat([]string{verb}, w.flags, args)...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), w.env, []string{"GOWORK=" + filepath.Join(w.Dir, "go.work")})
	return cmd
}

// quietly runs cmd, and if it fails returns its error output.
func quietly(cmd *exec.Cmd) error {
	var said strings.Builder
	cmd.Stderr = &said
	if err := cmd.Run(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(said.String()), err.Error()))
	}
	return nil
}

// Build writes the program to the path exe.
func (w *Workspace) Build(exe string) error {
	exe, err := filepath.Abs(exe)
	if err != nil {
		return err
	}
	if err := quietly(w.command(w.Dir, "build", []string{"-o", exe, "./program"})); err != nil {
		return fmt.Errorf("building the generated program in %s:\n%w", w.Dir, err)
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
