package summary

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/makeparallel/makeparallel/internal/script"
)

// A cache keeps entries in a folder, in one file for each package. A file is named after the package's export data,
// whose own name is a hash of the package and all below it, and after this compiler, whose rules may change.
type cache struct {
	dir   string // empty if nothing is kept
	files map[*script.Library]*cacheFile
}

type cacheFile struct {
	entries map[string]*entry
	changed bool
}

func newCache(dir string) *cache {
	if compiler() == "" {
		dir = ""
	}
	return &cache{dir: dir, files: map[*script.Library]*cacheFile{}}
}

// compiler tells this build of the command from any other. It is empty if that cannot be done.
var compiler = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
})

func (c *cache) path(from *script.Library) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(compiler()+from.Path+from.Version+filepath.Base(from.Export)))))
}

func (c *cache) file(from *script.Library) *cacheFile {
	if c.files[from] == nil {
		c.files[from] = &cacheFile{entries: map[string]*entry{}}
		var kept map[string]*entry
		if text, err := os.ReadFile(c.path(from)); c.dir != "" && err == nil && json.Unmarshal(text, &kept) == nil {
			maps.Copy(c.files[from].entries, kept)
		}
	}
	return c.files[from]
}

func (k key) text() string {
	if k.inside {
		return k.Name + " inside"
	}
	return k.Name
}

func (c *cache) find(from *script.Library, k key) *entry {
	if e := c.file(from).entries[k.text()]; e != nil && e.Func != nil {
		return e
	}
	return nil
}

func (c *cache) add(from *script.Library, k key, e *entry) {
	file := c.file(from)
	file.entries[k.text()], file.changed = e, true
}

func (c *cache) save() error {
	for from, file := range c.files {
		if c.dir == "" || !file.changed || from.Export == "" {
			continue
		}
		text, err := json.Marshal(file.entries)
		if err == nil {
			err = replace(c.path(from), text)
		}
		if err != nil {
			return err
		}
		file.changed = false
	}
	return nil
}

// replace writes a file so that another run sees either all of it or none.
func replace(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}
