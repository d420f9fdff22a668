// Package glob takes a pattern, and gives the data files that it matches, in
// name order.
//
// It differs from [filepath.Glob] as folders of data need: ** is any depth, a
// folder stands for all the files below it, wildcards pass over hidden names at
// every depth, and a folder that cannot be read is an error and not a gap.
package glob

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A Result is what a pattern matches.
type Result struct {
	Files  []string
	Hidden string // a name that only its first character kept from matching, if there is one
}

// Escape returns the pattern that matches just this path. It avoids the
// backslash as an escape, since on Windows that is none.
func Escape(path string) string {
	if filepath.Separator != '\\' {
		path = strings.ReplaceAll(path, `\`, `\\`)
	}
	return escaper.Replace(path)
}

var escaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Check returns an error that says what is wrong with a pattern, or nil.
func Check(pattern string) error {
	_, _, err := split(pattern)
	return err
}

// Match returns the files that a pattern matches. If it matches folders and no
// file, or ends in a separator, it gives the files below those folders.
func Match(pattern string) (Result, error) {
	root, elements, err := split(pattern)
	if err != nil {
		return Result{}, err
	}
	w := &walk{}
	if err := w.match(root, elements); err != nil {
		return Result{}, err
	}
	if len(w.Files) == 0 || os.IsPathSeparator(pattern[len(pattern)-1]) {
		w.Files, w.entered = nil, nil
		for _, folder := range slices.Clone(w.folders) {
			if err := w.match(folder, []string{"**", "*"}); err != nil {
				return Result{}, err
			}
		}
	}
	// A separator sorts first, so that a folder's files stay together.
	slices.SortStableFunc(w.Files, func(a, b string) int {
		i := 0
		for i < min(len(a), len(b)) && a[i] == b[i] {
			i++
		}
		rank := func(path string) int {
			if i == len(path) || os.IsPathSeparator(path[i]) {
				return min(len(path)-i, 1) - 2
			}
			return int(path[i])
		}
		return rank(a) - rank(b)
	})
	w.Files = slices.Compact(w.Files)
	return w.Result, nil
}

// split divides a pattern at its separators. The last element is never **.
func split(pattern string) (root string, elements []string, err error) {
	root = filepath.VolumeName(pattern)
	rest := filepath.ToSlash(pattern[len(root):])
	if strings.HasPrefix(rest, "/") {
		root += string(filepath.Separator)
	}
	for element := range strings.SplitSeq(rest, "/") {
		if after, deep := strings.CutPrefix(element, "**"); deep {
			if elements, element = append(elements, "**"), ""; after != "" { // **.csv means **/*.csv.
				element = "*" + after
			}
		}
		if strings.Contains(element, "**") {
			return "", nil, fmt.Errorf("%s has ** inside a name; write * for part of a name, or /**/ for any depth of folders", pattern)
		}
		if _, err := filepath.Match(strings.ReplaceAll(element, "*", "?"), ""); err != nil {
			return "", nil, fmt.Errorf("%s is not a valid pattern; look for a [ that is not closed", pattern)
		}
		if element != "" {
			elements = append(elements, element)
		}
	}
	if len(elements) > 0 && elements[len(elements)-1] == "**" {
		elements = append(elements, "*")
	}
	return root, elements, nil
}

type walk struct {
	Result
	folders []string
	entered map[visit]bool
}

// A visit is a real folder that a ** has entered. The pattern's remaining length tells which **.
type visit struct {
	folder string
	left   int
}

func (w *walk) match(path string, elements []string) error {
	if len(elements) == 0 {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			w.folders = append(w.folders, path)
		} else if _, err := os.Lstat(path); err == nil { // Opening a broken link will say what is wrong.
			w.Files = append(w.Files, path)
		} else if !isAbsent(err) {
			return err
		}
		return nil
	}
	element, rest := elements[0], elements[1:]
	if element == "**" {
		return w.descend(path, rest)
	}
	if !strings.ContainsAny(element, `*?[\`) {
		return w.match(filepath.Join(path, element), rest)
	}
	entries, err := list(path)
	for _, entry := range entries {
		switch matches, _ := filepath.Match(element, entry.Name()); {
		case !matches:
		case isHidden(entry.Name()) && element[0] != entry.Name()[0]:
			w.Hidden = filepath.Join(path, entry.Name())
		case len(rest) == 0 && entry.Type().IsRegular():
			w.Files = append(w.Files, filepath.Join(path, entry.Name()))
		default:
			if err := w.match(filepath.Join(path, entry.Name()), rest); err != nil {
				return err
			}
		}
	}
	return err
}

// descend matches the rest of a pattern in a folder and in all below it. It
// enters each real folder once, and by a link only if there is no other way, so
// that a link such as latest neither repeats rows nor hides a partition's name.
func (w *walk) descend(top string, rest []string) error {
	if w.entered == nil {
		w.entered = map[visit]bool{}
	}
	for folders, links := []string{top}, []string(nil); len(folders)+len(links) > 0; {
		if len(folders) == 0 {
			folders, links = links[:1:1], links[1:]
		}
		folder := folders[0]
		folders = folders[1:]
		real, _ := filepath.Abs(folder)
		real, err := filepath.EvalSymlinks(real)
		if isAbsent(err) || w.entered[visit{real, len(rest)}] {
			continue
		} else if err != nil {
			return err
		}
		w.entered[visit{real, len(rest)}] = true
		entries, err := list(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name == "_delta_log" || name == ".hoodie":
				return fmt.Errorf("%s is a Delta Lake or Hudi table, whose files also hold deleted and replaced rows; export the table as plain Parquet", filepath.Clean(folder))
			case isHidden(name):
			case entry.IsDir():
				folders = append(folders, filepath.Join(folder, name))
			case entry.Type()&fs.ModeSymlink != 0:
				if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.IsDir() {
					links = append(links, filepath.Join(folder, name))
				}
			}
		}
		if err := w.match(folder, rest); err != nil {
			return err
		}
	}
	return nil
}

// isHidden reports whether a name is one that desktops, notebooks and Spark give
// to what is not data. A partition's key may start with an underscore.
func isHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=")
}

// list gives nothing for a path that is no folder.
func list(path string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(filepath.Join(path, "."))
	if isAbsent(err) {
		return nil, nil
	}
	return entries, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
