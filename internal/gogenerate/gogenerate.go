// Package gogenerate finds the jobs of a module. It takes package patterns or a folder, and gives
// the packages' folders and the arguments of the go:generate lines in them that run makeparallel.
package gogenerate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/output"
)

// A Package is a folder of Go files that makeparallel did not write.
type Package struct {
	Dir   string // from the working folder
	Main  bool
	Lines []Line
}

// A Line is a go:generate line that runs makeparallel.
type Line struct {
	Pos  string   // file and line
	Args []string // those after the command, with variables expanded; paths are relative to the file's folder
}

// Match returns the packages that the patterns name, as the go command understands them.
func Match(patterns []string) ([]Package, error) {
	cmd := exec.Command("go", append([]string{"list", "-e", "-find", "-json=Dir,Name,GoFiles,CgoFiles,TestGoFiles,Module,Error", "--"}, patterns...)...)
	var said strings.Builder
	cmd.Stderr = &said
	listing, err := cmd.Output()
	if err != nil {
		return nil, errors.New(cmp.Or(strings.TrimSpace(said.String()), err.Error()))
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	var packages []Package
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var listed struct {
			Dir, Name                      string
			GoFiles, CgoFiles, TestGoFiles []string
			Module                         struct{ Main bool }
			Error                          *struct{ Err string }
		}
		if err := decoder.Decode(&listed); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		files := slices.Concat(listed.GoFiles, listed.CgoFiles, listed.TestGoFiles)
		if listed.Error != nil && len(files) == 0 { // any other error is reported if the package is compiled
			return nil, errors.New(listed.Error.Err)
		}
		if !listed.Module.Main || slices.ContainsFunc(files, func(name string) bool {
			text, _ := os.ReadFile(filepath.Join(listed.Dir, name))
			return output.IsGenerated(text)
		}) {
			continue
		}
		p := Package{Dir: listed.Dir, Main: listed.Name == "main" && len(files) > len(listed.TestGoFiles)}
		if rel, err := filepath.Rel(cwd, p.Dir); err == nil {
			p.Dir = rel
		}
		if p.Lines, err = read(p.Dir, listed.Name, files); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// InFolder returns the lines of all the Go files in a script's folder, whatever their build constraints.
func InFolder(dir string) ([]Line, error) {
	names, _ := fs.Glob(os.DirFS(dir), "*.go") // a folder that cannot be read is reported when the script is loaded
	return read(dir, "main", names)
}

// word matches an argument as go generate splits them: a Go string in double quotes, or a run of other characters.
var word = regexp.MustCompile(`"(\\.|[^"\\])*"|[^ \t]+`)

func read(dir, pkg string, names []string) ([]Line, error) {
	var lines []Line
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		aliases := map[string][]string{}
		for i, line := range strings.Split(string(text), "\n") {
			if !strings.HasPrefix(line, "//go:generate") {
				continue
			}
			words := word.FindAllString(strings.TrimSuffix(line, "\r"), -1)
			if words[0] != "//go:generate" || len(words) == 1 {
				continue
			}
			variables := map[string]string{
				"GOFILE": name, "GOLINE": strconv.Itoa(i + 1), "GOPACKAGE": pkg, "DOLLAR": "$",
				"GOOS": cmp.Or(os.Getenv("GOOS"), runtime.GOOS), "GOARCH": cmp.Or(os.Getenv("GOARCH"), runtime.GOARCH),
			}
			words = words[1:]
			for k, w := range words {
				if unquoted, err := strconv.Unquote(w); err == nil && w[0] == '"' {
					w = unquoted
				}
				words[k] = os.Expand(w, func(key string) string { return cmp.Or(variables[key], os.Getenv(key)) })
			}
			if words[0] == "-command" && len(words) > 2 {
				aliases[words[1]] = words[2:]
				continue
			} else if alias := aliases[words[0]]; alias != nil {
				words = slices.Concat(alias, words[1:])
			}
			pos := fmt.Sprintf("%s:%d", filepath.Join(dir, name), i+1)
			if at := slices.IndexFunc(words, isCommand); at >= 0 {
				lines = append(lines, Line{pos, words[at+1:]})
			} else if slices.ContainsFunc(words, func(w string) bool { return strings.Contains(w, "makeparallel ") }) {
				return nil, fmt.Errorf("%s: the job's flags cannot be read from inside a shell command; write //go:generate makeparallel $GOFILE FLAGS", pos)
			}
		}
	}
	return lines, nil
}

// isCommand knows the command by name, path or import path, as it stands alone or after go run or go tool.
func isCommand(word string) bool {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.TrimSuffix(name, ".exe") == "makeparallel"
}
