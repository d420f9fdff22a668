package infer

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// findTables looks at every file, and gathers those that are parts of one table.
func findTables(arguments []string) ([]*draft, error) {
	var patterns []string
	for _, argument := range arguments {
		patterns = append(patterns, literal(argument))
	}
	paths, err := table.Expand("describe", patterns)
	if err != nil {
		return nil, err
	}
	files, errs := make([]*file, len(paths)), make([]error, len(paths))
	var lookers errgroup.Group
	lookers.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		lookers.Go(func() error { files[i], errs[i] = look(path); return nil })
	}
	if err := cmp.Or(lookers.Wait(), cmp.Or(errs...)); err != nil {
		return nil, err
	}

	var groups []*group
	var empty []*file
	for _, f := range files {
		if f.format == "" {
			empty = append(empty, f)
			continue
		}
		subject := subjectOf(f.path)
		at := slices.IndexFunc(groups, func(g *group) bool { return g.admits(f, subject) })
		if at < 0 {
			at, groups = len(groups), append(groups, &group{subject: subject, names: map[string]bool{}})
		}
		groups[at].add(f)
	}
	if groups == nil {
		return nil, fmt.Errorf("%s: the file is empty, so there is nothing to describe", paths[0])
	}

	var drafts []*draft
	taken := map[string]bool{}
	for _, g := range groups {
		d := &draft{files: g.files}
		own := d.paths()
		if len(groups) == 1 && g.files[0].format != datadesc.Parquet { // Empty text is no rows.
			own, empty = paths, nil
		}
		if d.patterns, err = patternsFor(own, patterns); err != nil {
			return nil, err
		}
		d.variable = g.variable(len(groups) == 1, taken)
		drafts = append(drafts, d)
	}
	if empty != nil {
		drafts[0].notef("%s is empty, and is left out; in all, %d files are", empty[0].path, len(empty))
	}
	return drafts, nil
}

func (d *draft) paths() (paths []string) {
	for _, f := range d.files {
		paths = append(paths, f.path)
	}
	return paths
}

// A group is the files of one table.
type group struct {
	subject string
	files   []*file
	names   map[string]bool // folded
}

func (g *group) add(f *file) {
	if len(g.files) == 0 || !slices.Equal(f.names, g.files[len(g.files)-1].names) {
		for _, name := range f.names {
			g.names[table.Fold(name)] = true
		}
	}
	g.files = append(g.files, f)
}

// admits reports whether a file continues the table. Columns come and go over
// time, so files with one subject need only share half of theirs. Others must be
// nearly the same, since customers and products may both have an id and a name.
func (g *group) admits(f *file, subject string) bool {
	last := g.files[len(g.files)-1]
	switch {
	case f.format != last.format || f.noHeader != last.noHeader || f.rowNames != last.rowNames || f.units != last.units:
		return false
	case f.noHeader:
		return len(f.names) == len(last.names) && f.delimiter == last.delimiter && (f.titles == last.titles || f.titles == f.skip && last.titles == last.skip)
	case slices.Equal(f.names, last.names), f.names == nil, len(g.names) == 0:
		return true
	}
	own, shared := map[string]bool{}, 0
	for _, name := range f.names {
		if folded := table.Fold(name); !own[folded] {
			if own[folded] = true; g.names[folded] {
				shared++
			}
		}
	}
	fewer, more := min(len(own), len(g.names)), max(len(own), len(g.names))
	if subject == g.subject {
		return 2*shared > fewer || shared > 0 && 2*shared == fewer && (subject != "" || f.format == datadesc.JSONL)
	}
	return shared == more || shared >= 3 && 4*shared >= 3*more
}

var (
	// machineMade matches the names that engines give to the files of any table.
	machineMade = regexp.MustCompile(`^(?i:part|data|chunk|shard|batch|file)([^A-Za-z]|$)|^[0-9a-f]{8}`)
	word        = regexp.MustCompile(`[A-Za-z]{2,}`)
)

// subjectOf returns the words of a file's name or, if they say nothing, of its
// nearest folder that is no partition.
func subjectOf(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	for folder := path; machineMade.MatchString(name) || !word.MatchString(name) || strings.Contains(name, "="); name = filepath.Base(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
	name, _, _ = strings.Cut(strings.TrimLeft(name, "."), ".")
	return strings.ToLower(strings.Join(word.FindAllString(name, -1), " "))
}

var firstWord = regexp.MustCompile(`^[A-Za-z]{3,}`)

// variable names a lone table after the first word of its files' names, and one
// of several after its subject.
func (g *group) variable(alone bool, taken map[string]bool) string {
	wordOf := func(f *file) string { return strings.ToLower(firstWord.FindString(filepath.Base(f.path))) }
	name := wordOf(g.files[0])
	if slices.ContainsFunc(g.files, func(f *file) bool { return wordOf(f) != name }) {
		name = ""
	}
	if !alone {
		stem, _, _ := strings.Cut(filepath.Base(g.files[0].path), ".")
		if name = identifier(g.subject); len(g.files) == 1 && !machineMade.MatchString(stem) {
			name = identifier(stem)
		}
		if first, size := utf8.DecodeRuneInString(name); name != "" {
			name = string(unicode.ToLower(first)) + name[size:]
		}
	}
	if name == "" || token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains([]string{"main", "init", "fmt", "time", "log", "math", "sort", "csv", "json"}, name) {
		name = "rows"
	}
	for n, base := 2, name; taken[name]; n++ {
		name = fmt.Sprint(base, n)
	}
	taken[name] = true
	return name
}

// patternsFor returns few patterns that match just these files, in their order.
func patternsFor(paths, given []string) ([]string, error) {
	matches := func(patterns ...string) bool {
		found, _ := table.Expand("", patterns)
		return utf8.ValidString(strings.Join(patterns, " ")) && slices.EqualFunc(found, paths, func(a, b string) bool { return filepath.Clean(a) == filepath.Clean(b) })
	}
	const fewGiven = 20 // More come from a shell's wildcard, and are files.
	var guesses []string
	if len(given) <= fewGiven {
		guesses = slices.Clone(given)
	}
	dir, name := filepath.Split(literal(paths[0]))
	_, extension, found := strings.Cut(name, ".")
	if found {
		extension = "." + extension
	}
	if len(paths) > 1 || machineMade.MatchString(name) {
		guesses = append(guesses, dir+"*"+extension, dir+firstWord.FindString(name)+"*"+extension, dir+"*")
		for top := filepath.Dir(literal(paths[0])); top != filepath.Dir(top); top = filepath.Dir(top) {
			if !strings.Contains(filepath.Base(top), "=") && !slices.ContainsFunc(paths, func(path string) bool {
				return !strings.HasPrefix(literal(filepath.Clean(path)), top+string(filepath.Separator))
			}) {
				guesses = append(guesses, filepath.Join(top, "**", "*"+filepath.Ext(name)))
				break
			}
		}
	}
	for _, guess := range guesses {
		if matches(guess) {
			return []string{guess}, nil
		}
	}
	if len(given) <= fewGiven && matches(given...) {
		return given, nil
	}
	var listed []string
	for _, path := range paths {
		// YAML holds only UTF-8, but a wildcard matches any byte.
		pattern := literal(path)
		if !utf8.ValidString(pattern) {
			pattern = strings.ReplaceAll(string([]rune(pattern)), string(utf8.RuneError), "?")
			if found, _ := table.Expand("", []string{pattern}); len(found) != 1 {
				return nil, fmt.Errorf("%q: the file's name is not UTF-8, so a description cannot hold it; rename the file", path)
			}
		}
		listed = append(listed, pattern)
	}
	return listed, nil
}
