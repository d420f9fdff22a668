package part

import (
	"bufio"
	"io"
	"math/bits"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
)

// A Cutter finds the cells of records. One cutter serves one part.
type Cutter interface {
	// Cut adds rows to b until it is about full or t.At reaches t.Stop. After
	// an error, b has the rows before it and t stands at the bad record.
	Cut(t *Text, b *Batch) error
}

// Records describes a format in which records follow each other.
type Records struct {
	Cutter  func() Cutter
	Dialect *Dialect
	// Whole returns the length of the whole records that start data. It need
	// not be right after a record that the cutter refuses.
	Whole func(data []byte) int
	// Stride is the size of every record, or zero if each starts a line.
	Stride int
	// InTurn says that a record's start can only be found from the one before.
	InTurn bool
}

// Divide returns the parts of what is left of f: byte ranges where the file
// allows, and otherwise blocks read in turn.
func (r *Records) Divide(f *File, want *Want) Parts {
	size := want.Size
	if r.Stride > 0 {
		size = max(size/r.Stride, 1) * r.Stride
	}
	left := f.size - f.offset
	if f.size >= 0 && left > int64(size) && !want.Plain && !r.InTurn {
		return &ranges{records: r, body: io.NewSectionReader(f.file, f.offset, left), size: size, max: want.MaxRecord}
	}
	if f.size >= 0 {
		size = int(min(int64(size), max(left, 0)+1))
	}
	in := f.stream()
	if size < minBuffer && f.size < 0 {
		in = bufio.NewReader(in)
	}
	return &blocks{records: r, in: in, size: size, max: want.MaxRecord, sequential: f.size < 0 || r.InTurn}
}

// cut emits the rows of t. It calls more when a record runs past t.Data.
func (r *Records) cut(t *Text, b *Batch, emit func() error, more func() error) error {
	cutter := r.Cutter()
	for t.At < t.Stop {
		b.Len = 0
		for i := range b.Columns {
			c := &b.Columns[i]
			c.Storage, c.Data, c.Dialect = Cells, t.Data, r.Dialect
		}
		err := cutter.Cut(t, b)
		if b.Len > 0 {
			if err := emit(); err != nil {
				return err
			}
		}
		if err == ErrMore {
			err = more()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// blocks cuts a stream into parts that each hold whole records.
type blocks struct {
	records    *Records
	in         io.Reader
	size, max  int
	sequential bool
	carry      []byte // the start of a record
	err        error
}

func (s *blocks) Sequential() bool { return s.sequential }

func (s *blocks) Next() Part {
	if s.err != nil {
		return nil
	}
	size := len(s.carry) + s.size
	buffer := getBuffer(size)
	data, whole := append((*buffer)[:0], s.carry...), 0
	for ; whole == 0; size *= 2 {
		if data, s.err = fill(data, size, s.in, nil); s.err != nil {
			return &block{s.records, buffer, data, len(data), s.max, s.err}
		}
		if whole = s.records.Whole(data); whole == 0 && len(data) > s.max {
			s.err = ErrMore // The cutter will refuse this record.
			return &block{s.records, buffer, data, len(data), s.max, nil}
		}
	}
	s.carry = append(s.carry[:0], data[whole:]...)
	return &block{s.records, buffer, data, whole, s.max, nil}
}

type block struct {
	records *Records
	buffer  *[]byte
	data    []byte
	stop    int
	max     int
	err     error // what follows data
}

func (p *block) Read(_ int64, b *Batch, emit func() error) (Extent, error) {
	t := &Text{Data: p.data, Stop: p.stop, Final: p.err == io.EOF, Max: p.max}
	err := p.records.cut(t, b, emit, func() error { return ErrMore })
	switch {
	case (err == nil || err == ErrMore) && p.err != nil && p.err != io.EOF:
		err = &Fault{Line: t.Line, Message: unreadable(p.err).Error()}
	case err == ErrMore:
		err = &Fault{Line: t.Line, Message: "cannot find the end of the record"}
	}
	return Extent{Lines: t.Line, Bytes: t.At}, err
}

func (p *block) Release() { putBuffer(p.buffer) }

// ranges cuts a file by size alone. A range owns the records that start in it.
type ranges struct {
	records   *Records
	body      *io.SectionReader
	size, max int
	next      int64
}

func (s *ranges) Sequential() bool { return false }

func (s *ranges) Next() Part {
	if s.next >= s.body.Size() {
		return nil
	}
	p := &byteRange{s, s.next, min(s.next+int64(s.size), s.body.Size())}
	s.next = p.end
	return p
}

type byteRange struct {
	of         *ranges
	start, end int64
}

const (
	// overhang is read beyond a range in the hope that its last record fits.
	overhang = 2 << 10
	// A guess that fails within so many lines probably fell inside a quoted
	// cell, and the next line is tried, so many times at most.
	earlyLines, guesses = 4, 16
)

func (p *byteRange) Read(from int64, b *Batch, emit func() error) (Extent, error) {
	s := p.of
	if from == Guess && (p.start == 0 || s.records.Stride > 0) {
		from = p.start
	}
	if from >= p.end {
		return Extent{From: from, To: from}, nil
	}
	base := from
	if from == Guess {
		base = p.start - 1 // The line end may be the previous range's last byte.
	}
	t := &Text{Stop: int(p.end - base), Max: s.max}
	buffer := getBuffer(t.Stop + overhang)
	defer putBuffer(buffer)
	t.Data = (*buffer)[:0]
	load := func(size int) error {
		left := s.body.Size() - base
		size = int(min(int64(size), left))
		have := int64(len(t.Data))
		data, err := fill(t.Data, size, io.NewSectionReader(s.body, base+have, left-have), nil)
		if t.Data, t.Final = data, int64(size) == left; len(data) < size {
			if err == io.EOF {
				err = io.ErrUnexpectedEOF
			}
			return &Fault{Line: t.Line, Message: unreadable(err).Error()}
		}
		return nil
	}
	if err := load(t.Stop + overhang); err != nil {
		return Extent{From: from}, err
	}
	if from == Guess {
		if p.guess(t, b); t.At >= t.Stop {
			return Extent{From: Guess}, nil
		}
	}
	from = base + int64(t.At)
	err := s.records.cut(t, b, emit, func() error { return load(2*len(t.Data) - t.At + overhang) })
	return Extent{From: from, To: base + int64(t.At), Lines: t.Line, Bytes: int(base-from) + t.At}, err
}

// guess moves t to the first line from which a few records can be cut.
func (p *byteRange) guess(t *Text, b *Batch) {
	cutter := p.of.records.Cutter()
	for range guesses {
		t.At, _ = PastLineEnd(t.Data, t.At+LineLength(t.Data[t.At:t.Stop]), true)
		if t.At >= t.Stop {
			return
		}
		trial := *t
		trial.Data = t.Data[:min(len(t.Data), t.At+overhang)]
		trial.Stop, trial.Final = min(t.Stop, len(trial.Data)), false
		b.Len = max(len(b.Lines)-earlyLines, 0)
		if err := cutter.Cut(&trial, b); err == nil || err == ErrMore {
			return
		}
	}
}

func (p *byteRange) Release() {}

const minBuffer = 4 << 10

// buffers[i] holds buffers of minBuffer<<i bytes, and an overhang or two.
var buffers [32]reuse.Pool

func getBuffer(size int) *[]byte {
	class := bits.Len(uint(max(size-2*overhang-1, 0) / minBuffer))
	if buffer, ok := buffers[class].Get().(*[]byte); ok {
		return buffer
	}
	buffer := make([]byte, minBuffer<<class+2*overhang)
	return &buffer
}

func putBuffer(buffer *[]byte) {
	buffers[bits.Len(uint((len(*buffer)-2*overhang)/minBuffer))-1].Put(buffer)
}
