// Package scratch takes bytes that do not fit the memory budget, and gives them back. They are kept in a few files that have
// no names. Any failure ends the process, with a message that says what to change.
package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// files are shared by all that spills. There are several only
// because a file system lets one thread at a time write to a file.
var (
	files [8]scratchFile
	turn  atomic.Uint32
)

// unit is the unit of space. A write of part of a page may cost a read.
const unit = 4096

type scratchFile struct {
	writing sync.Mutex

	mu   sync.Mutex
	file *os.File
	end  int64
	gaps []Extent // in order, and never adjacent
}

// An Extent is a run of bytes in a scratch file.
type Extent struct {
	Offset, Size int64
	File         int64
}

func (e Extent) space() int64 { return (e.Size + unit - 1) / unit * unit }

// Checksum returns the sum that Read expects of data.
func Checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}

const remedy = "set MAKEPARALLEL_SCRATCH to a writable folder with more room, or raise MAKEPARALLEL_MEMORY"

// Write stores data until its extent is freed.
func Write(data []byte) Extent {
	e := Extent{Size: int64(len(data)), File: lockFile()}
	f := &files[e.File]
	defer f.writing.Unlock()
	e.Offset = f.allocate(e.space())
	if _, err := f.file.WriteAt(data, e.Offset); err != nil {
		Fail("cannot write to scratch folder %s: %v; %s", settings.Get().Scratch, cause(err), remedy)
	}
	return e
}

// lockFile picks the first file that nobody is writing to.
func lockFile() int64 {
	for i := range files {
		if files[i].writing.TryLock() {
			return int64(i)
		}
	}
	i := int64(turn.Add(1)) % int64(len(files))
	files[i].writing.Lock()
	return i
}

func (f *scratchFile) allocate(space int64) (offset int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		folder := settings.Get().Scratch
		file, err := createUnnamed(folder)
		if err != nil {
			Fail("cannot create a file in scratch folder %s: %v; %s", folder, cause(err), remedy)
		}
		f.file = file
	}
	for i, gap := range f.gaps {
		if gap.Size >= space {
			f.gaps[i] = Extent{Offset: gap.Offset + space, Size: gap.Size - space}
			if gap.Size == space {
				f.gaps = slices.Delete(f.gaps, i, i+1)
			}
			return gap.Offset
		}
	}
	f.end += space
	return f.end - space
}

// Free lets e's space be used again.
func (e Extent) Free() {
	gap := Extent{Offset: e.Offset, Size: e.space()}
	if gap.Size == 0 {
		return
	}
	f := &files[e.File]
	f.mu.Lock()
	defer f.mu.Unlock()
	from, _ := slices.BinarySearchFunc(f.gaps, gap, func(a, b Extent) int { return cmp.Compare(a.Offset, b.Offset) })
	to := from
	if to < len(f.gaps) && f.gaps[to].Offset == gap.Offset+gap.Size {
		gap.Size += f.gaps[to].Size
		to++
	}
	if from > 0 && f.gaps[from-1].Offset+f.gaps[from-1].Size == gap.Offset {
		from--
		gap = Extent{Offset: f.gaps[from].Offset, Size: f.gaps[from].Size + gap.Size}
	}
	f.gaps = slices.Replace(f.gaps, from, to, gap)
}

// Read returns e's bytes, in buffer if they fit. They must pass the test, which compares checksums.
func (e Extent) Read(buffer []byte, sound func(data []byte) bool) []byte {
	data := slices.Grow(buffer[:0], int(e.Size))[:e.Size]
	_, err := files[e.File].file.ReadAt(data, e.Offset)
	if err == nil && !sound(data) {
		err = errors.New("the data is damaged")
	}
	if err != nil {
		Fail("cannot read back from scratch folder %s: %v; check that disk, or set MAKEPARALLEL_SCRATCH to another",
			settings.Get().Scratch, cause(err))
	}
	return data
}

// cause drops the file's name from err, since the file has none.
func cause(err error) error {
	var path *fs.PathError
	if errors.As(err, &path) {
		return path.Err
	}
	return err
}

var failing sync.Mutex

// Fail ends the process. Only the first of several failures is reported.
func Fail(format string, args ...any) {
	failing.Lock()
	fmt.Fprintf(os.Stderr, "makeparallel: "+format+"\n", args...)
	os.Exit(2)
}
