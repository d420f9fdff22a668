package table

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/glob"
)

// Expand returns the files that the patterns match: each pattern's in name
// order, and no file twice. Errors start with the variable's name.
func Expand(variable string, patterns []string) ([]string, error) {
	var paths []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		matches, err := match(pattern)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		for _, path := range matches {
			if clean := filepath.Clean(path); !seen[clean] {
				seen[clean] = true
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// match takes text literally if that finds files, since a folder may have
// brackets in its name: first the whole pattern, then its variables' values.
func match(pattern string) ([]string, error) {
	escaped, err := substitute(pattern, glob.Escape)
	if err != nil {
		return nil, err
	}
	wild, _ := substitute(pattern, func(value string) string { return value })
	attempts := []string{escaped, wild}
	if info, err := os.Stat(wild); err == nil && !info.IsDir() {
		return []string{wild}, nil
	} else if err == nil {
		attempts = []string{glob.Escape(wild)}
	} else if escaped == wild || glob.Check(escaped) != nil {
		attempts = attempts[1:]
	}
	var found glob.Result
	for _, attempt := range attempts {
		if found, err = glob.Match(attempt); err != nil || len(found.Files) > 0 {
			return found.Files, err
		}
	}
	if found.Hidden != "" {
		return nil, fmt.Errorf("no file matches %s; wildcards pass over names that start with . or _, such as %s, unless the pattern has that character", wild, found.Hidden)
	}
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(wild) {
		return nil, fmt.Errorf("no file matches %s in %s; run the program from another folder, or correct files in the description", wild, dir)
	}
	return nil, fmt.Errorf("no file matches %s; correct files in the description", wild)
}

// substitute replaces $NAME, ${NAME} and ${NAME:-default}, and $$ by $.
func substitute(pattern string, quote func(string) string) (string, error) {
	var unset string
	expanded := os.Expand(pattern, func(name string) string {
		if name == "$" {
			return name
		}
		name, fallback, hasFallback := strings.Cut(name, ":-")
		if value := os.Getenv(name); value != "" {
			return quote(value)
		}
		if !hasFallback {
			unset = cmp.Or(unset, name)
		}
		return fallback
	})
	if unset != "" {
		return "", fmt.Errorf("the pattern %s needs the environment variable %s; set it, or write ${%[2]s:-default} in the description", pattern, unset)
	}
	return expanded, nil
}
