package input

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// written lists the files that the script may have open for writing. The
// pointers are weak so that a forgotten file is still closed by the collector.
var written struct {
	sync.Mutex
	files []output
	open  int // how many were open when the list was last swept
}

type output struct {
	file    weak.Pointer[os.File]
	info    fs.FileInfo // nil if that failed
	hadData bool        // when it was opened
}

// openings counts the calls of Written.
var openings atomic.Int64

// The standard streams as the process got them, whatever the script assigns.
var stdout, stderr = os.Stdout, os.Stderr

var standardOutputs = sync.OnceValue(func() (infos []fs.FileInfo) {
	for _, f := range []*os.File{stdout, stderr} {
		if info, err := f.Stat(); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
})

// Written notes that the script may write to f.
func Written(f *os.File) {
	info, err := f.Stat()
	hadData := err == nil && info.Size() > 0
	written.Lock()
	defer written.Unlock()
	if len(written.files) > 2*written.open+16 {
		sweep(func(output, fs.FileInfo) bool { return false })
	}
	written.files = append(written.files, output{weak.Make(f), info, hadData})
	openings.Add(1)
}

// HasWritten reports whether the script has ever opened a file for writing.
func HasWritten() bool { return openings.Load() > 0 }

// IsWritten reports whether the script has the file open for writing.
func IsWritten(info fs.FileInfo) bool {
	same := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
	if slices.ContainsFunc(standardOutputs(), same) {
		return true
	}
	written.Lock()
	defer written.Unlock()
	return slices.ContainsFunc(written.files, func(o output) bool { return o.info == nil || same(o.info) }) &&
		sweep(func(_ output, other fs.FileInfo) bool { return same(other) })
}

// IsSoleWriter reports whether the script can write to the file of f only by f, and only if it says so: f is not standard
// error, to which loggers write, and has not been put in the place of standard output.
func IsSoleWriter(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || f == stderr || f == os.Stderr || f == os.Stdout && f != stdout {
		return false
	}
	shares := func(other *os.File) bool {
		if other == f {
			return false
		}
		now, err := other.Stat()
		return err == nil && os.SameFile(info, now)
	}
	written.Lock()
	defer written.Unlock()
	return !shares(stdout) && !shares(stderr) &&
		!slices.ContainsFunc(written.files, func(o output) bool { return (o.info == nil || os.SameFile(info, o.info)) && shares(o.file.Value()) })
}

// mayBeWritten answers for an input of another type than the runtime knows, whose file could be any that the script has open
// for writing. One that began empty, as most outputs do, is cleared if the process has no other way to read it.
// (The compiler sees to it that a loop does not write through the very os.File that it reads.)
func mayBeWritten() bool {
	readers := sync.OnceValues(openToRead)
	readElsewhere := func(f *os.File, info fs.FileInfo) bool {
		if info.Mode()&fs.ModeCharDevice != 0 { // A terminal does not give back what is written to it.
			return false
		}
		open, known := readers()
		return !known && info.Mode().IsRegular() || slices.ContainsFunc(open, func(d descriptor) bool { return d.shares(f, info) })
	}
	if slices.ContainsFunc(standardOutputs(), func(info fs.FileInfo) bool { return readElsewhere(stdout, info) }) {
		return true
	}
	written.Lock()
	defer written.Unlock()
	return sweep(func(o output, info fs.FileInfo) bool { return o.hadData || readElsewhere(o.file.Value(), info) })
}

// sweep forgets closed files, and reports whether one of the rest matches and
// can be written.
func sweep(match func(output, fs.FileInfo) bool) (found bool) {
	written.files = slices.DeleteFunc(written.files, func(o output) bool {
		f := o.file.Value()
		info, err := f.Stat()
		if err != nil {
			return true
		}
		found = found || match(o, info) && canWrite(f, info)
		return false
	})
	written.open = len(written.files)
	return found
}

// canWrite tells os.OpenFile's read-only files from the rest. An empty write
// does nothing to a regular file, but still checks how it was opened.
func canWrite(f *os.File, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return true
	}
	_, err := f.Write(nil)
	return err == nil
}

// A watch notices that the script has opened its input for writing after
// reading ahead began. The zero watch never does.
type watch struct {
	file     *os.File
	info     fs.FileInfo
	openings int64 // at the last look; -1 once the file has been touched
}

func (w *watch) untouched() bool {
	now := openings.Load()
	if w.file == nil || w.openings == now {
		return true
	}
	if w.openings >= 0 {
		w.openings = now
		if info, err := w.file.Stat(); err != nil || !Unchanged(w.info, info) || IsWritten(info) {
			w.openings = -1
		}
	}
	return w.openings >= 0
}

// Unchanged reports whether two descriptions are of one file in one state.
func Unchanged(before, after fs.FileInfo) bool {
	return os.SameFile(before, after) && before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}
