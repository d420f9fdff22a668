package table

import (
	"slices"
	"strings"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
)

// neighbours is how many files are compared before a Go identifier takes a
// column that is not spelt exactly as it is. That is the usual case, and a
// survey of thousands of small files would cost a good share of reading them.
// A later file that has a nearer column gets an error.
const neighbours = 8

// survey prunes the files, and decides the matching from as few of their heads
// as will do. If none can be read twice, it leaves that to each file.
func (r *reading[T]) survey(all []string) error {
	needed, ruledOut := r.prune(all, r.foldersWin(nil))
	first := r.firstHead(needed, ruledOut)
	fromFolder := r.foldersWin(first)
	if !slices.Equal(fromFolder, r.foldersWin(nil)) {
		needed, ruledOut = r.prune(all, fromFolder)
	}
	if r.paths = needed; first == nil {
		return nil
	}

	m := &matching{recipe: r.recipe, first: first, fromFolder: fromFolder}
	r.matching = m
	others := slices.DeleteFunc(slices.Clone(needed), func(path string) bool { return path == first.path })
	rest := sync.OnceValues(func() ([]*head, bool) { return r.heads([]*head{first}, others) })
	m.allHeads = func() []*head { heads, _ := rest(); return heads }

	err := m.choose([]*head{first})
	if m.within(names.Exact, names.Exact) {
		return err
	}
	if len(others) >= neighbours {
		heads, _ := r.heads(m.heads, others[:neighbours-1])
		if err = m.choose(heads); m.within(names.Exact, names.Respelt) {
			return err
		}
	}
	heads, complete := rest()
	if err = m.choose(heads); !m.within(names.Decorated, names.Decorated) && ruledOut != nil {
		// A column that only these have is missing, and no mistake.
		heads, _ = r.heads(heads, ruledOut)
		err = m.choose(heads)
	}
	if err == nil && complete {
		err = m.refuseAbsent()
	}
	return err
}

// matchAlone decides the matching for a file by itself, as a pipe needs.
func (r *recipe) matchAlone(in *input) (*matching, error) {
	first := newHead(in.path, in.Outline)
	m := &matching{recipe: r, first: first, fromFolder: r.foldersWin(first), allHeads: func() []*head { return []*head{first} }}
	err := m.choose(m.allHeads())
	if err == nil && len(r.paths) == 1 {
		err = m.refuseAbsent()
	}
	return m, err
}

// firstHead returns that of the first file that has columns, or nil. A damaged
// file ends the search if it is needed, since reading will stop there too.
func (r *reading[T]) firstHead(needed, ruledOut []string) *head {
	for i, path := range slices.Concat(needed, ruledOut) {
		if !rereadable(r.locate(path)) {
			continue
		}
		if outline, err := r.outline(path); outline.Names != nil {
			return newHead(path, outline)
		} else if err != nil && i < len(needed) {
			break
		}
	}
	return nil
}

// heads adds those of some files to the known ones, leaving out repeats. It
// reports whether all could be read; reading will say why any could not.
func (r *reading[T]) heads(known []*head, paths []string) (heads []*head, complete bool) {
	var mu sync.Mutex
	shared := map[string]*head{} // by their names, so that memory does not grow with the files
	for _, h := range known {
		shared[strings.Join(h.Names, "\x00")] = h
	}
	found := make([]*head, len(paths))
	pool.Each(len(paths), func(i int) {
		if !rereadable(r.locate(paths[i])) {
			return
		}
		if outline, err := r.outline(paths[i]); err == nil {
			key := strings.Join(outline.Names, "\x00")
			mu.Lock()
			defer mu.Unlock()
			if shared[key] == nil {
				shared[key] = newHead("", outline)
			}
			found[i] = shared[key]
		}
	})
	heads = slices.Clone(known)
	for i, h := range found {
		if h != nil && h.path == "" {
			h.path, heads = paths[i], append(heads, h)
		}
	}
	return heads, !slices.Contains(found, nil)
}
