package verify

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const folderPrefix = "makeparallel-verify-"

// A folder holds all that one verification writes. Its lock file is held for as long as
// its process lives, so the next verification can tell the folder of one that was killed, and removes it.
type folder struct {
	path string
	lock *os.File
}

func newFolder() (*folder, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	if err != nil {
		return nil, err
	}
	removeAbandoned(temp)
	f := new(folder)
	if f.path, err = os.MkdirTemp(temp, folderPrefix); err != nil {
		return nil, err
	}
	// It gets its name only when it is locked.
	if f.lock, err = os.Create(filepath.Join(f.path, "unlocked")); err == nil && tryLock(f.lock) {
		err = os.Rename(f.lock.Name(), filepath.Join(f.path, "lock"))
	}
	if err != nil {
		return nil, errors.Join(err, f.remove())
	}
	return f, nil
}

func (f *folder) remove() error {
	f.lock.Close()
	return os.RemoveAll(f.path)
}

// removeAbandoned is only housekeeping, so it ignores errors.
func removeAbandoned(temp string) {
	names, _ := fs.Glob(os.DirFS(temp), folderPrefix+"*/lock")
	for _, name := range names {
		if lock, err := os.OpenFile(filepath.Join(temp, name), os.O_RDWR, 0); err == nil {
			if tryLock(lock) {
				os.RemoveAll(filepath.Dir(lock.Name()))
			}
			lock.Close()
		}
	}
}
