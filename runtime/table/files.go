package table

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// match takes a variable's value literally if that finds files, since a folder
// may have brackets in its name, and otherwise as part of the pattern.
func match(pattern string) ([]string, error) {
	literal, err := substitute(pattern, escaper.Replace)
	if err != nil {
		return nil, err
	}
	wild, _ := substitute(pattern, func(value string) string { return value })
	if info, err := os.Stat(wild); err == nil && !info.IsDir() {
		return []string{wild}, nil
	} else if err == nil {
		return nil, fmt.Errorf("%s is a folder; to read the files in it, write %s", wild, filepath.Join(pattern, "*"))
	}
	for _, attempt := range slices.Compact([]string{literal, wild}) {
		paths, err := filepath.Glob(attempt)
		if err != nil {
			return nil, fmt.Errorf("%s is not a valid pattern; look for a [ that is not closed", wild)
		}
		// As in a shell, a wildcard passes over what desktops leave in folders.
		hidden := strings.HasPrefix(filepath.Base(attempt), ".")
		paths = slices.DeleteFunc(paths, func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && info.IsDir() || !hidden && strings.HasPrefix(filepath.Base(path), ".")
		})
		if len(paths) > 0 {
			return paths, nil
		}
	}
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(wild) {
		return nil, fmt.Errorf("no file matches %s in %s; run the program from another folder, or correct files in the description", wild, dir)
	}
	return nil, fmt.Errorf("no file matches %s; correct files in the description", wild)
}

// escaper avoids the backslash, which is no escape on Windows.
var escaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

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
