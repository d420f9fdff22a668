package scan

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A loop that opens files for writing may open the one that it reads. The script would then go on with what its reader
// had buffered, and then with whatever lay at the file's offset. A stage keeps neither as the script would. So it marks
// the reader, and all that lies under it, before it first reads ahead. Just before the file is opened for writing, the
// stage is ended, all is put back to the mark, and the reader takes its rows again, up to the current one:
//
//	script's reads ... mark ... stage's rows ... | Create(input)
//	                   mark ... script's reads ..| and on as written
//
// That costs nothing unless it happens. It is exact if the script reads only as its loop does, which the compiler proves.

// A rewinder is a follower whose reads can be made again.
type rewinder interface {
	follower
	// save returns a function that makes the standard reader as it is now.
	save() (restore func())
	// skip reads on as the script would, by a row at most, and reports whether it can be called again.
	skip() bool
}

// A bookmark is what a tape needs to rewind its reader.
type bookmark struct {
	reader    rewinder
	interrupt func() // ends the stage
	spent     bool   // the file has been opened for writing

	// These are set when the tape is first opened.
	at       int64
	file     *os.File
	restores []func()
}

// marked lists the tapes that have a mark in a file. A forgotten one must still let the collector close that.
var marked struct {
	sync.Mutex
	tapes []markedTape
}

type markedTape struct {
	tape weak.Pointer[tape]
	info fs.FileInfo
}

// IfRewindable returns a source of this package if the script may safely write to its input, and otherwise nil.
func IfRewindable[C any](s source.Source[C]) source.Source[C] {
	if rows, ok := s.(interface{ rewindable() bool }); ok && rows.rewindable() {
		return s
	}
	return nil
}

func (s *rows[C, P]) rewindable() bool {
	t := s.tape
	if reader, ok := s.reader.(rewinder); ok && t.mark == nil && t.store == nil {
		if _, ok := descend(t.r, func([]*buffer, input.Producer) {}); ok {
			t.mark = &bookmark{reader: reader}
		}
	}
	return t.mark != nil && !t.mark.spent
}

// OnInterrupt implements [source.Interrupting].
func (s *rows[C, P]) OnInterrupt(interrupt func()) {
	if m := s.tape.mark; m != nil {
		m.interrupt = interrupt
	}
}

// descend visits what lies between a tape and its input: some buffers, and the decompressor under them, if any.
// It returns the input if that is a regular file, and reports whether all could be put back or never needs to be.
func descend(r io.Reader, visit func([]*buffer, input.Producer)) (file *os.File, ok bool) {
	r, layers := beneath(r)
	producer := input.ProducerOf(r)
	visit(layers, producer)
	switch r := r.(type) {
	case *os.File:
		info, err := r.Stat()
		if err != nil || !info.Mode().IsRegular() {
			return nil, err == nil
		}
		return r, true
	case *strings.Reader, *bytes.Reader, *bytes.Buffer:
		return nil, true
	}
	if producer == nil {
		return nil, false
	}
	packed, again := producer.Packed()
	file, ok = descend(packed, visit)
	return file, ok && (again || file == nil)
}

// set saves the state of the tape's reader, unless it has, and reports whether the tape may then be opened.
func (m *bookmark) set(t *tape) bool {
	if m.spent || m.restores != nil {
		return !m.spent
	}
	restores := []func(){m.reader.save()}
	file, ok := descend(t.r, func(layers []*buffer, producer input.Producer) {
		for _, layer := range layers {
			restores = append(restores, layer.save())
		}
		if producer != nil {
			restores = append(restores, producer.Save())
		}
	})
	if !ok || file == nil {
		return ok
	}
	info, statErr := file.Stat()
	offset, seekErr := file.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil {
		return false
	}
	m.file, m.restores = file, append(restores, func() { _, _ = file.Seek(offset, io.SeekStart) })
	marked.Lock()
	defer marked.Unlock()
	marked.tapes = append(slices.DeleteFunc(marked.tapes, func(m markedTape) bool { return m.tape.Value() == nil }), markedTape{weak.Make(t), info})
	return true
}

// spare rewinds each reader that has read ahead in the named file.
func spare(name string) {
	marked.Lock()
	defer marked.Unlock()
	if len(marked.tapes) == 0 {
		return
	}
	info, err := os.Stat(name)
	marked.tapes = slices.DeleteFunc(marked.tapes, func(m markedTape) bool {
		t := m.tape.Value()
		if t != nil && (err != nil || !os.SameFile(m.info, info)) {
			return false
		} else if t != nil {
			t.rewind()
		}
		return true
	})
}

func (t *tape) rewind() {
	m := t.mark
	m.spent = true
	m.interrupt()
	restores := m.restores
	m.restores = nil
	position := func() int64 { return t.pos - int64(len(m.reader.unread())) }
	// A reader that has met the end, or whose file is closed or has been taken from under it, has nothing more to tell.
	file, _ := descend(t.r, func([]*buffer, input.Producer) {})
	if _, err := m.file.Stat(); err != nil || restores == nil || t.failed && position() == t.pos || file != m.file && !t.failed {
		return
	}
	row := position()
	for _, restore := range restores {
		restore()
	}
	t.store, t.near, t.failed = nil, nil, false
	for t.pos = m.at; position() < row && m.reader.skip(); {
	}
}

// Each save gives the reader a new buffer, so that the current row stays as it is in the old one.

func (b *buffer) save() func() {
	saved := *b
	saved.buf = bytes.Clone(b.buf)
	return func() { *b = saved }
}

func (s scanner) save() func() {
	saved := *s.Scanner
	fieldsOfScanner(&saved).buf = bytes.Clone(s.buf)
	return func() {
		if s.err != bufio.ErrTooLong { // That is final, and comes of the row alone.
			*s.Scanner = saved
		}
	}
}

func (s scanner) skip() bool { return s.Scan() }

func (l lineReader) skip() bool {
	if l.lines.kind == trimmedLines {
		_, _, err := l.ReadLine()
		return err == nil
	}
	return skipSlice(l.Reader, l.lines.delim)
}

func (r recordReader) skip() bool { return skipSlice(fieldsOfCSV(r.Reader).r, '\n') }

func skipSlice(b *bufio.Reader, delim byte) bool {
	_, err := b.ReadSlice(delim)
	return err == nil || err == bufio.ErrBufferFull
}
