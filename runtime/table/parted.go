package table

import (
	"fmt"
	"os"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/chunk"
)

var _ chunk.PartedProducer[int] = (*Source[int])(nil)

// parted is the state of a source whose files are read one by one.
type parted[T any] struct {
	*reading[T]
	ledger *ledger
	files  []partedFile
}

type partedFile struct {
	diary   *diary
	err     error
	checked bool
	first   os.FileInfo // from before the first reading
}

func (s *Source[T]) parted() *parted[T] {
	s.once.Do(func() {
		r, err := s.begin(false)
		check(err)
		s.parts = &parted[T]{r, newLedger(r.recipe), make([]partedFile, len(r.paths))}
	})
	return s.parts
}

// Parts returns the number of files to read, or 0 if one of them cannot be read twice.
func (s *Source[T]) Parts() int {
	paths := s.parted().paths
	if slices.ContainsFunc(paths, func(path string) bool { return !rereadable(path) }) {
		return 0
	}
	return len(paths)
}

// Name returns the path of a file.
func (s *Source[T]) Name(file int) string { return s.parted().paths[file] }

// ReadPart passes one file's rows to work, and reports whether all were good.
func (s *Source[T]) ReadPart(file int, work chunk.Work[T]) bool {
	p := s.parted()
	f := &p.files[file]
	f.diary = new(diary)
	if f.err = f.unchanged(p.paths[file]); f.err == nil {
		f.err = p.readAhead(file, file+1, f.diary, work)
	}
	return f.err == nil
}

// unchanged refuses a later reading that might give other rows than the first.
func (f *partedFile) unchanged(path string) error {
	info, err := os.Stat(path)
	if f.first == nil {
		f.first = info // If there is none, reading will say why.
	} else if err != nil || !os.SameFile(info, f.first) || info.Size() != f.first.Size() || !info.ModTime().Equal(f.first.ModTime()) {
		return fmt.Errorf("%s: the file changed while it was being used; run again when nothing writes to it, or remove split_by so that it is read only once", path)
	}
	return nil
}

// CheckPart ends the process if the file's last reading failed, or if it has a
// key that an earlier file has.
func (s *Source[T]) CheckPart(file int) { check(s.parted().check(file)) }

func (p *parted[T]) check(file int) error {
	f := &p.files[file]
	if !f.checked && f.diary != nil {
		if err := p.ledger.record(file, f.diary.keys); err != nil {
			return err
		}
		f.checked, f.diary = true, nil
	}
	if f.err == nil && file == len(p.files)-1 {
		return p.ledger.finish()
	}
	return f.err
}
