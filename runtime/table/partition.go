package table

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Partition is a folder named key=value, as Hive, Spark and DuckDB write them.
// It gives a column to every file below it.
type Partition struct {
	Key, Value string // the value is empty if it is missing
}

// Partitions returns those in a file's path, the outermost first.
func Partitions(path string) (found []Partition) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		key, value, ok := strings.Cut(folder, "=")
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		}
		if ok && key != "" {
			found = append(found, Partition{unescape(key), unescape(value)})
		}
	}
	return found
}

// unescape leaves a name such as 100% as it is.
func unescape(name string) string {
	if text, err := url.PathUnescape(name); err == nil {
		return text
	}
	return name
}

// partitionKeys returns the key that each of the names answers to, or "".
func partitionKeys(wanted *names.Set, paths []string) []string {
	var all []string
	for _, path := range paths {
		for _, p := range Partitions(path) {
			if !slices.Contains(all, p.Key) {
				all = append(all, p.Key)
			}
		}
	}
	keys := make([]string, len(wanted.Names))
	for i, at := range wanted.Assign(all, false) {
		if at >= 0 {
			keys[i] = all[at]
		}
	}
	return keys
}

// folderValue returns a field's value from the innermost folder that has its key.
func (r *recipe) folderValue(field int, partitions []Partition) (value []byte, ok bool) {
	for _, p := range slices.Backward(partitions) {
		if key := r.folderKeys[field]; key != "" && names.Alike(p.Key, key, false) {
			if p.Value == "NULL" && r.fields[field].Kind != String { // As DuckDB has written it.
				return nil, true
			}
			return []byte(p.Value), true
		}
	}
	return nil, false
}

// A Skip is a condition on which a loop passes over a row, having done nothing.
type Skip[T any] struct {
	Fields []int // all that When reads, by their indexes in the source's Fields
	When   func(row T) bool
}

// prune divides the files into those that some loop may need, and the others.
// Only the fields that are marked in fromFolder are known without reading.
func (r *reading[T]) prune(paths []string, fromFolder []bool) (needed, ruledOut []string) {
	if r.source.Skips == nil || !slices.Contains(fromFolder, true) {
		return paths, nil
	}
	b := newBlock(r.recipe, r.fields, 1)
	for _, path := range paths {
		passesOver := func(loop []Skip[T]) bool {
			return slices.ContainsFunc(loop, func(skip Skip[T]) bool { return r.holds(skip, b, path, fromFolder) })
		}
		if slices.ContainsFunc(r.source.Skips, func(loop []Skip[T]) bool { return !passesOver(loop) }) {
			needed = append(needed, path)
		} else {
			ruledOut = append(ruledOut, path)
		}
	}
	return needed, ruledOut
}

// holds reports whether the names of a file's folders make a condition true. If
// they are bad, or make it panic, the file is read and the script finds out.
func (r *reading[T]) holds(skip Skip[T], b *Block, path string, fromFolder []bool) bool {
	in := &input{Table: new(part.Table), path: path, origins: make([]origin, len(r.fields))}
	for _, field := range skip.Fields {
		value, ok := r.folderValue(field, Partitions(path))
		if !ok || !fromFolder[field] {
			return false
		}
		in.origins[field] = origin{place: inFolder, value: value}
	}
	var rows [1]T
	b.input, b.batch.Len = in, 1
	b.reset()
	r.source.Convert(b, rows[:])
	defer func() { _ = recover() }()
	return b.err == nil && skip.When(rows[0])
}
