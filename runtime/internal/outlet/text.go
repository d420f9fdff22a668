package outlet

import (
	"bytes"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Text names the lines of one chunk, without their marks, which some rank holds.
type Text struct {
	ranks.Ref
	Size, Longest int

	unwritten atomic.Int64
	cleanup   runtime.Cleanup // for one whose chunk is forgotten
}

// leastText is the size that repays the messages.
const leastText = 32 << 10

type held struct {
	data []byte
	ends []int32 // of each line
	rows []int32
}

// Hold keeps a chunk's lines on this rank, if it can write them and that pays, and tells the reader of w which. Rows has each line's row.
func (o *Outlet) Hold(w *wire.Writer, n int, line func(i int) []byte, rows []int32) bool {
	var t *Text
	if o != nil && o.desk.isOpen() {
		t = o.keep(n, line, rows)
	}
	if t != nil && t.Size < leastText && settings.Get().Chunk == 0 {
		t.Drop()
		t = nil
	}
	kept := t != nil
	if wire.Put(w, &kept); kept {
		wire.Put(w, &[4]int{t.Rank, t.ID, t.Size, t.Longest})
	}
	return kept
}

// Receive reads what Hold wrote, and returns nil if it kept nothing.
func Receive(r *wire.Reader) *Text {
	var kept bool
	if wire.Get(r, &kept); !kept {
		return nil
	}
	var n [4]int
	wire.Get(r, &n)
	t := &Text{Ref: ranks.Ref{Rank: n[0], ID: n[1]}, Size: n[2], Longest: n[3]}
	t.cleanup = runtime.AddCleanup(t, ranks.Self.Drop, t.Ref)
	return t
}

// keep returns nil if there are no bytes, or too many, or a line is nil or has another mark.
func (o *Outlet) keep(n int, line func(i int) []byte, rows []int32) *Text {
	t := new(Text)
	for i := range n {
		text, marked := bytes.CutPrefix(line(i), []byte(o.mark))
		if t.Size, t.Longest = t.Size+len(text), max(t.Longest, len(text)); !marked || line(i) == nil || t.Size > 1<<30 {
			return nil
		}
	}
	if t.Size == 0 {
		return nil
	}
	h := &held{data: wire.Buffer(t.Size), ends: make([]int32, n), rows: slices.Clone(rows)}
	for i := range n {
		h.data = append(h.data, line(i)[len(o.mark):]...)
		h.ends[i] = int32(len(h.data))
	}
	t.Ref = ranks.Self.Keep(h)
	return t
}

// Drop releases a text that will not be added. It may be nil.
func (t *Text) Drop() {
	if t != nil {
		t.cleanup.Stop()
		ranks.Self.Drop(t.Ref)
	}
}

// Fetch brings a text's lines to rank 0 as they were given to Hold, and drops it.
func (o *Outlet) Fetch(t *Text, use func(row int, line []byte)) {
	r := wire.Reader{Data: ranks.Self.Ask(t.Ref, func(q *wire.Writer) { wire.Put(q, &[2]int{-1}) })}
	data, ends, rows := r.Bytes(), wire.GetRows[int32](&r, nil), wire.GetRows[int32](&r, nil)
	from := int32(0)
	for i, end := range ends {
		use(int(rows[i]), append([]byte(o.mark), data[from:end]...))
		from = end
	}
	t.Drop()
}

// Answer gives a range of the bytes or, for one that starts at -1, everything.
func (h *held) Answer(question *wire.Reader, answer *wire.Writer) {
	var bounds [2]int
	if wire.Get(question, &bounds); bounds[0] >= 0 {
		answer.Bytes(h.data[bounds[0]:bounds[1]])
		return
	}
	answer.Bytes(h.data)
	wire.PutRows(answer, h.ends)
	wire.PutRows(answer, h.rows)
}

func (h *held) Release() { wire.Recycle(h.data) }

// An extent is a span, as another rank is told of it.
type extent struct {
	ranks.Ref
	bounds [2]int
}

func (s span) extent() extent { return extent{s.text.Ref, [2]int{s.from, s.to}} }

func view(e extent, use func([]byte)) {
	if h, ok := ranks.Self.Local(e.Ref).(*held); ok {
		use(h.data[e.bounds[0]:e.bounds[1]])
		return
	}
	answer := ranks.Self.Ask(e.Ref, func(q *wire.Writer) { wire.Put(q, &e.bounds) })
	use((&wire.Reader{Data: answer}).Bytes())
	wire.Recycle(answer)
}

// release drops the texts of which these spans were the last to be written.
func release(spans []span) {
	for _, s := range spans {
		if s.text.unwritten.Add(int64(s.from-s.to)) == 0 {
			s.text.Drop()
		}
	}
}
