package oracle

import (
	"cmp"
	"fmt"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Script is a serial program, and how to try it.
type Script struct {
	Name   string
	Source string // main.go
	// Others holds any further files, by slash-separated path. Without a go.mod among them,
	// the script imports only the standard library.
	Others       map[string]string
	Input        string // a kind of inputs.Write, or "" if it reads none
	Stdin        bool   // the input is standard input, not an argument
	AnyOrder     bool
	Floats       bool
	Reassociate  bool
	NoThresholds bool   // every loop that can have a stage gets one, however cheap
	Data         string // path of its data description, or ""
	Wants        []Want
}

// Files returns all of the script's files, by slash-separated path.
func (s *Script) Files() map[string]string {
	files := map[string]string{"main.go": s.Source}
	maps.Copy(files, s.Others)
	return files
}

func (s *Script) isModule() bool { return s.Others["go.mod"] != "" }

// inMain reports whether a script's file belongs to its main package.
func inMain(name string) bool { return path.Dir(name) == "." && path.Ext(name) == ".go" }

// isScript reports whether a file is Go that this version can parse. One that needs go1.27, say, has that for its extension.
func isScript(name string) bool {
	return filepath.Ext(name) == ".go" || slices.ContainsFunc(build.Default.ReleaseTags, func(tag string) bool { return strings.HasSuffix(name, "."+tag) })
}

// Find returns the paths of the scripts at any depth below a folder.
// Each is a folder that has a main.go, or a Go file that is in no such folder.
func Find(root string) ([]string, error) {
	var paths []string
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if _, missing := os.Stat(filepath.Join(name, "main.go")); missing == nil {
			paths = append(paths, name)
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && isScript(name) {
			paths = append(paths, name)
		}
		return err
	})
	return paths, err
}

// Read reads a script that Find found.
func Read(where string) (*Script, error) {
	s := &Script{Name: strings.TrimSuffix(filepath.Base(where), ".go"), Others: map[string]string{}, Input: "weather", Stdin: true}
	err := filepath.WalkDir(where, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		name := cmp.Or(strings.TrimPrefix(filepath.ToSlash(file[len(where):]), "/"), "main.go")
		if name == "main.go" {
			s.Source = string(text)
		} else {
			s.Others[name] = string(text)
		}
		if path.Ext(name) != ".go" {
			return nil
		}
		return s.readComments(file, path.Base(name), string(text))
	})
	return s, err
}

// readComments takes the settings and wants of one file, which the plan calls name.
func (s *Script) readComments(file, name, text string) (err error) {
	for i, line := range strings.Split(text, "\n") {
		if setting, ok := strings.CutPrefix(line, "//oracle:"); ok {
			err = s.set(strings.Fields(setting), filepath.Dir(file))
		} else if _, text, ok := strings.Cut(line, wantMark); ok {
			var w Want
			w, err = parseWant(text)
			w.File, w.Line = name, i+1
			s.Wants = append(s.Wants, w)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
	}
	return nil
}

func (s *Script) set(words []string, dir string) error {
	switch {
	case len(words) == 3 && words[0] == "input" && (words[2] == "stdin" || words[2] == "arg"):
		s.Input, s.Stdin = words[1], words[2] == "stdin"
	case slices.Equal(words, []string{"input", "none"}):
		s.Input, s.Stdin = "", false
	case len(words) == 2 && words[0] == "data":
		s.Data = filepath.Join(dir, words[1])
	case slices.Equal(words, []string{"anyorder"}):
		s.AnyOrder = true
	case slices.Equal(words, []string{"floats"}):
		s.Floats = true
	case slices.Equal(words, []string{"reassociate"}):
		s.Reassociate = true
	case slices.Equal(words, []string{"nothresholds"}):
		s.NoThresholds = true
	default:
		return fmt.Errorf("unknown setting %q; see the documentation of package oracle", words)
	}
	return nil
}

// Write saves the script's files in a folder. If its settings are among its comments, Read gives it back.
func (s *Script) Write(dir string) error {
	for name, text := range s.Files() {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
