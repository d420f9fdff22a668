package workspace

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/makeparallel/makeparallel/internal/build/output"
)

// keepFor is how long a folder outlives its last use.
const keepFor = 5 * 24 * time.Hour

var entryName = regexp.MustCompile(`^(runtime|build|summaries)-[0-9a-f]{24}(\.[0-9]+)?$`)

func cacheDir() (string, error) {
	dir := os.Getenv("MAKEPARALLEL_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			// Whoever has no home folder must have given the go command a place for its cache.
			if base = os.Getenv("GOCACHE"); base == "" {
				return "", fmt.Errorf("%w; set MAKEPARALLEL_CACHE to a folder for build files", err)
			}
		}
		dir = filepath.Join(base, "makeparallel")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("%w; set MAKEPARALLEL_CACHE to a folder for build files", err)
	}
	return filepath.Abs(dir)
}

// SummaryFolder returns a folder for what the compiler finds about libraries, or "" if there is no cache.
// Each month has its own, so that the summaries of packages which are no longer used go with it.
func SummaryFolder() string {
	cache, err := cacheDir()
	if err != nil {
		return ""
	}
	year, month, _ := time.Now().Date()
	return filepath.Join(cache, fmt.Sprintf("summaries-%024x", year*100+int(month)))
}

// LockOutput makes this user's generations take turns. Each decides from a module's files which parts of
// the runtime are still imported, so it must not run between another's decision and its writes.
func LockOutput() (unlock func(), err error) {
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(cache, "output.lock")).Lock()
}

// Store returns a folder that holds the files. It is named by their contents, so the go command,
// whose cache is keyed by folder too, compiles them once, and concurrent builds cannot disagree.
// The kind, which starts the name, is runtime or build.
func Store(kind string, files output.Files) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n%s", name, len(files[name]), files[name])
	}
	dir := filepath.Join(cache, fmt.Sprintf("%s-%x", kind, hash.Sum(nil)[:12]))
	if now := time.Now(); os.Chtimes(dir, now, now) == nil {
		return dir, nil
	}
	trim(cache)

	partial, err := os.MkdirTemp(cache, filepath.Base(dir)+".")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	for name, text := range files {
		name = filepath.Join(partial, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return "", err
		}
		if err := os.WriteFile(name, text, 0o666); err != nil {
			return "", err
		}
	}
	if err := os.Rename(partial, dir); err != nil {
		if _, lost := os.Stat(dir); lost != nil { // otherwise another build was first
			return "", err
		}
	}
	return dir, nil
}

// trim removes old folders. It is only housekeeping, so it ignores errors.
func trim(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entryName.MatchString(entry.Name()) && time.Since(info.ModTime()) > keepFor {
			os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}
