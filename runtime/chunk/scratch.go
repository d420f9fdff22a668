package chunk

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// scratchFiles are shared by all lists and groups. There are several only
// because a file system lets one thread at a time write to a file.
var (
	scratchFiles [8]scratchFile
	scratchTurn  atomic.Uint32
)

// scratchUnit is the unit of space. A write of part of a page may cost a read.
const scratchUnit = 4096

type scratchFile struct {
	writing sync.Mutex

	mu   sync.Mutex
	file *os.File
	end  int64
	gaps []extent // in order, and never adjacent
}

// An extent is a run of bytes in a scratch file.
type extent struct {
	offset, size int64
	file         int64
}

func (e extent) space() int64 { return (e.size + scratchUnit - 1) / scratchUnit * scratchUnit }

// A record locates spilled rows. The zero record stands for none.
type record struct {
	extent
	rows int32
	sum  uint32
}

func checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}

const scratchRemedy = "set MAKEPARALLEL_SCRATCH to a writable folder with more room, or raise MAKEPARALLEL_MEMORY"

func writeScratch(data []byte) extent {
	e := extent{size: int64(len(data)), file: lockScratchFile()}
	f := &scratchFiles[e.file]
	defer f.writing.Unlock()
	e.offset = f.allocate(e.space())
	if _, err := f.file.WriteAt(data, e.offset); err != nil {
		fail("cannot write to scratch folder %s: %v; %s", settings.Get().Scratch, cause(err), scratchRemedy)
	}
	return e
}

// lockScratchFile picks the first file that nobody is writing to.
func lockScratchFile() int64 {
	for i := range scratchFiles {
		if scratchFiles[i].writing.TryLock() {
			return int64(i)
		}
	}
	i := int64(scratchTurn.Add(1)) % int64(len(scratchFiles))
	scratchFiles[i].writing.Lock()
	return i
}

func (f *scratchFile) allocate(space int64) (offset int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		folder := settings.Get().Scratch
		file, err := createUnnamed(folder)
		if err != nil {
			fail("cannot create a file in scratch folder %s: %v; %s", folder, cause(err), scratchRemedy)
		}
		f.file = file
	}
	for i, gap := range f.gaps {
		if gap.size >= space {
			f.gaps[i] = extent{offset: gap.offset + space, size: gap.size - space}
			if gap.size == space {
				f.gaps = slices.Delete(f.gaps, i, i+1)
			}
			return gap.offset
		}
	}
	f.end += space
	return f.end - space
}

// free lets e's space be used again.
func (e extent) free() {
	gap := extent{offset: e.offset, size: e.space()}
	if gap.size == 0 {
		return
	}
	f := &scratchFiles[e.file]
	f.mu.Lock()
	defer f.mu.Unlock()
	from, _ := slices.BinarySearchFunc(f.gaps, gap, func(a, b extent) int { return cmp.Compare(a.offset, b.offset) })
	to := from
	if to < len(f.gaps) && f.gaps[to].offset == gap.offset+gap.size {
		gap.size += f.gaps[to].size
		to++
	}
	if from > 0 && f.gaps[from-1].offset+f.gaps[from-1].size == gap.offset {
		from--
		gap = extent{offset: f.gaps[from].offset, size: f.gaps[from].size + gap.size}
	}
	f.gaps = slices.Replace(f.gaps, from, to, gap)
}

// read returns the record's bytes, in buffer if they fit.
func (r record) read(buffer []byte) []byte {
	data := slices.Grow(buffer[:0], int(r.size))[:r.size]
	_, err := scratchFiles[r.file].file.ReadAt(data, r.offset)
	if err == nil && checksum(data) != r.sum {
		err = errors.New("the data is damaged")
	}
	if err != nil {
		fail("cannot read back from scratch folder %s: %v; check that disk, or set MAKEPARALLEL_SCRATCH to another",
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
