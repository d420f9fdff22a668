// Package journal lets a program run where the user would run it, and then undoes what it did to files.
//
// The program is built with a hook in package os that, before a file is changed, logs what was there and
// keeps a copy. So inputs are never copied, and the paths may be anything: absolute, built at run time, or
// known only to a library. Changes by other processes, C code, raw system calls and os.Root are not seen.
package journal

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Variable names the environment variable that gives the program an empty folder for its journal.
const Variable = "MAKEPARALLEL_JOURNAL"

// A Journal is what one run logged.
type Journal struct {
	dir     string
	records []record
	// Unseen names the ways in which the run may have changed files without logging it.
	Unseen []string
}

// A record says what a path held before a change.
type record struct {
	state    string // absent, written (in place), file, link or folder
	path     string
	content  string // the copy's name, or the link's target
	mode     fs.FileMode
	modified time.Time
}

// Open reads the journal in dir.
func Open(dir string) (*Journal, error) {
	j := &Journal{dir: dir}
	log, err := os.ReadFile(filepath.Join(dir, "log"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A record that was cut short is dropped: its change had not begun.
	fields := strings.Split(string(log), "\x00")
	for ; len(fields) > 5; fields = fields[5:] {
		mode, _ := strconv.ParseUint(fields[3], 10, 32)
		modified, _ := strconv.ParseInt(fields[4], 10, 64)
		r := record{strings.TrimSpace(fields[0]), fields[1], fields[2], fs.FileMode(mode), time.Unix(0, modified)}
		if r.state != "unseen" {
			j.records = append(j.records, r)
		} else if !slices.Contains(j.Unseen, r.path) {
			j.Unseen = append(j.Unseen, r.path)
		}
	}
	return j, nil
}

// Changed returns the paths that the run may have changed, without those that it made and removed again.
// It must be called before Undo.
func (j *Journal) Changed() []string {
	var paths []string
	for _, r := range j.records {
		if r.state != "absent" {
			paths = append(paths, filepath.Clean(r.path))
			continue
		}
		// A whole folder may have been moved here.
		_ = filepath.WalkDir(r.path, func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				paths = append(paths, filepath.Clean(path))
			}
			return nil
		})
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Undo puts every file back. After an error the journal's folder still has the copies, and must be kept.
func (j *Journal) Undo() error {
	var errs []error
	for _, r := range slices.Backward(j.records) {
		if err := j.restore(r); err != nil && r.content != "" && r.state != "link" {
			errs = append(errs, fmt.Errorf("%w; what %s held is in %s", err, r.path, filepath.Join(j.dir, r.content)))
		} else {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (j *Journal) restore(r record) error {
	now, err := os.Lstat(r.path)
	exists := err == nil
	switch r.state {
	case "absent":
		if !exists {
			return nil
		}
		return os.RemoveAll(r.path)
	case "folder":
		if exists && now.Mode() == r.mode {
			return nil
		} else if exists && !now.IsDir() {
			os.Remove(r.path) // if this fails, so does MkdirAll
		}
		return errors.Join(os.MkdirAll(r.path, 0o700), os.Chmod(r.path, r.mode))
	case "link":
		if target, _ := os.Readlink(r.path); target == r.content {
			return nil
		}
		return errors.Join(os.RemoveAll(r.path), os.Symlink(r.content, r.path))
	}
	backup := filepath.Join(j.dir, r.content)
	// The change may have failed, and then undoing it might fail too.
	if exists && now.Mode() == r.mode && now.ModTime().Equal(r.modified) && sameBytes(backup, r.path) {
		return nil
	}
	if r.state == "file" { // another file may stand there, with other names of its own
		if err := os.RemoveAll(r.path); err != nil {
			return err
		}
	} else if exists && now.Mode()&0o200 == 0 {
		os.Chmod(r.path, 0o600) // if this fails, so does Copy
	}
	if err := Copy(r.path, backup); err != nil {
		return err
	}
	// Someone who may write a file need not own it; its bytes are what matters.
	_, _ = os.Chmod(r.path, r.mode), os.Chtimes(r.path, time.Time{}, r.modified)
	return nil
}

// Copy writes the bytes of the file from to the file to, which it creates or empties.
func Copy(to, from string) error {
	r, err := os.Open(from)
	if err != nil {
		return err
	}
	defer r.Close()
	w, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return errors.Join(err, w.Close())
}

func sameBytes(a, b string) bool {
	sum := func(name string) string {
		f, err := os.Open(name)
		if err != nil {
			return name
		}
		defer f.Close()
		hash := sha256.New()
		if _, err := io.Copy(hash, f); err != nil {
			return name
		}
		return string(hash.Sum(nil))
	}
	return sum(a) == sum(b)
}
