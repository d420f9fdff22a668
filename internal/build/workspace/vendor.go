package workspace

import (
	"bytes"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

// A vendored module has its packages in the user's vendor folder.
type vendored struct {
	module.Version
	goVersion string
	packages  []string // only those that the user's module imports are there
}

// vendored lists the modules that the go command takes from the vendor folder, and reports whether it uses that.
func (u *User) vendored() ([]vendored, bool) {
	mode := u.flag("mod")
	if u.root == "" || mode != "vendor" && (mode != "" || version.Compare(u.goVersion, "go1.14") < 0) {
		return nil, false
	}
	text, err := os.ReadFile(filepath.Join(u.root, "vendor", "modules.txt"))
	inWorkspace := u.env.GOWORK != "" && u.env.GOWORK != "off"
	if err != nil || inWorkspace != strings.HasPrefix(string(text), "## workspace") {
		return nil, false
	}
	var found []vendored
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); {
		case len(words) >= 3 && words[0] == "#" && words[2] != "=>":
			found = append(found, vendored{Version: module.Version{Path: words[1], Version: words[2]}, goVersion: "1.16"})
		case len(words) >= 3 && words[0] == "##" && words[len(words)-2] == "go" && len(found) > 0:
			found[len(found)-1].goVersion = words[len(words)-1]
		case len(words) == 1 && len(found) > 0:
			found[len(found)-1].packages = append(found[len(found)-1].packages, words[0])
		}
	}
	return slices.DeleteFunc(found, func(v vendored) bool { return u.has(v.Path) }), true
}

// Unvendored returns those of the packages that the vendor folder lacks, if the go command uses one.
func (u *User) Unvendored(packages []string) []string {
	modules, used := u.vendored()
	return slices.DeleteFunc(slices.Clone(packages), func(pkg string) bool {
		return !used || slices.ContainsFunc(modules, func(v vendored) bool { return slices.Contains(v.packages, pkg) })
	})
}

func (u *User) vendorDir(v vendored) string {
	return filepath.Join(u.root, "vendor", filepath.FromSlash(v.Path))
}

// useVendor makes each vendored module a replacement, whose go.mod file an overlay supplies: the user's
// vendor folder does not fit another workspace. If it lacks a package that the runtime needs, the modules
// that the runtime shares with it are taken whole from the module cache, at the vendored versions.
func (d *draft) useVendor(u *User, needs bundle.Requirements) error {
	modules, _ := u.vendored()
	lacking := u.Unvendored(needs.Packages)
	for _, v := range modules {
		isIt := func(m module.Version) bool { return m.Path == v.Path }
		var err error
		switch {
		case v.Path == bundle.Module && d.hasRuntime:
			continue
		case len(lacking) > 0 && slices.ContainsFunc(slices.Concat(needs.Direct, needs.Indirect), isIt):
			if err := u.checkPublished(v); err != nil {
				return fmt.Errorf("the generated code needs %[1]s, which the vendor folder lacks, and %[2]w\n"+
					"Generate the job, or add import _ %[1]q to the module; then run go mod vendor", lacking[0], err)
			}
			err = d.work.AddReplace(v.Path, "", v.Path, v.Version.Version)
		default:
			d.overlay[filepath.Join(u.vendorDir(v), "go.mod")] = modText(v.Path, v.goVersion)
			err = d.work.AddReplace(v.Path, "", u.vendorDir(v), "")
		}
		if err != nil {
			return err
		}
		d.mod.AddNewRequire(v.Path, v.Version.Version, true)
	}
	return nil
}

// download returns the folder of m in the module cache. Asking the go command needs the network even if m is there.
func (u *User) download(m module.Version) (string, error) {
	escaped, _ := module.EscapePath(m.Path) // the go command reports a bad one, below
	dir := filepath.Join(u.env.GOMODCACHE, escaped+"@"+m.Version)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	cmd := exec.Command("go", "mod", "download", m.String())
	cmd.Dir = os.TempDir() // in no module
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=-modfile=")
	if err := quietly(cmd); err != nil {
		return "", fmt.Errorf("it cannot be downloaded: %w", err)
	}
	return dir, nil
}

// checkPublished fails unless the vendored packages of v are as published, since the script must keep any patch.
func (u *User) checkPublished(v vendored) error {
	published, err := u.download(v.Version)
	if err != nil {
		return err
	}
	for _, pkg := range v.packages {
		sub := filepath.FromSlash(strings.TrimPrefix(pkg, v.Path))
		names, _ := fs.Glob(os.DirFS(filepath.Join(u.vendorDir(v), sub)), "*.*")
		for _, name := range names {
			// A folder, or a licence that was copied from further up, has no counterpart.
			ours, _ := os.ReadFile(filepath.Join(u.vendorDir(v), sub, name))
			theirs, err := os.ReadFile(filepath.Join(published, sub, name))
			if (err == nil || strings.HasSuffix(name, ".go")) && !bytes.Equal(ours, theirs) {
				return fmt.Errorf("the vendored %s/%s is not as published", pkg, name)
			}
		}
	}
	return nil
}
