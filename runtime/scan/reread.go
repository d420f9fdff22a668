package scan

import (
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// An origin says where a cursor's data came from.
type origin struct {
	file  *input.File // nil unless it can be read at any position
	start int64
}

func (o origin) offset(c cursor) (at, size int64) {
	if o.file == nil {
		return 0, 0
	}
	start, _ := c.span()
	return o.start + int64(start), o.file.Size()
}

func reread[C any, P cursorOf[C]](w *walk, spare *reuse.Pool, from, to int64, visit func(*C)) {
	c := &chunk[C, P]{rows: &rows[C, P]{spare: spare}, store: w.from.file, format: w.format, from: from, to: to, exact: from == 0, overrun: longestRow}
	visit(c.Load(new(source.Declines)))
	c.Release()
}

// Offset implements source.Rereading.
func (l *Lines) Offset() (at, size int64) { return l.from.offset(l) }

// Offset implements source.Rereading.
func (r *Records) Offset() (at, size int64) { return r.from.offset(r) }

// Reread implements source.Rereading.
func (l *Lines) Reread(from, to int64, visit func(*Lines)) {
	reread(&l.walk, &spareLines, from, to, visit)
}

// Reread implements source.Rereading.
func (r *Records) Reread(from, to int64, visit func(*Records)) {
	reread(&r.walk, &spareRecords, from, to, visit)
}

func preview[C any, P cursorOf[C]](w *walk, spare *reuse.Pool, visit func(*C)) {
	c := &chunk[C, P]{rows: &rows[C, P]{spare: spare}, format: w.format, data: w.data, fresh: true}
	visit(c.Load(new(source.Declines)))
	c.Release()
}

// Preview implements source.Previewing.
func (l *Lines) Preview(visit func(*Lines)) { preview(&l.walk, &spareLines, visit) }

// Preview implements source.Previewing.
func (r *Records) Preview(visit func(*Records)) { preview(&r.walk, &spareRecords, visit) }
