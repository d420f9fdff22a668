package scan

import (
	"bufio"
	"io"
	"reflect"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

// A tape stands between a standard reader and its input. It passes reads
// straight through until it is opened; then it can be wound to any position
// that the script has not passed. An error closes it again.
type tape struct {
	r      io.Reader
	failed bool // the last read gave an error, which the reader may not have reported yet
	member bool // it reads a member of an archive, which the script may move on

	store input.Store // nil unless open
	pos   int64       // of the next byte to be read
	near  []byte      // the bytes at pos, if a chunk holds them
	quota int         // the most that the next read gives
	mark  *bookmark   // nil unless the script may write to the input before it has read it all

	// Whether an input that tells no size may be read ahead is slow to find out, so the answer is kept. Open still checks a yes.
	sizeless, refused bool
}

// insertTape puts a tape in front of a reader's input, unless one is there, and returns it.
func insertTape(r *io.Reader) *tape {
	if t := tapeOf(*r); t != nil {
		return t
	}
	t := &tape{r: *r}
	if _, writes := t.r.(io.WriterTo); writes {
		*r = writingTape{t}
	} else {
		*r = t
	}
	return t
}

// tapeOf returns the tape that r is, or nil.
func tapeOf(r io.Reader) *tape {
	if w, ok := r.(writingTape); ok {
		return w.tape
	}
	t, _ := r.(*tape)
	return t
}

// firstQuota is small because what is buffered after one move is usually
// dropped by the next. The quota doubles with each read.
const firstQuota, lastQuota = 256, 1 << 20

func (t *tape) Read(p []byte) (n int, err error) {
	if t.store == nil {
		n, err = t.r.Read(p)
		t.pos, t.failed = t.pos+int64(n), err != nil
		return n, err
	}
	p = p[:min(len(p), t.quota)]
	t.quota = min(2*t.quota, lastQuota)
	if len(t.near) > 0 {
		n = copy(p, t.near)
		t.near = t.near[n:]
	} else if n, err = t.store.Next(p, t.pos); err != nil {
		t.store, t.failed = nil, true
	}
	t.pos += int64(n)
	return n, err
}

// wind moves the tape to pos, where the bytes are those of near.
func (t *tape) wind(store input.Store, pos int64, near []byte, quota int) {
	store.Pass(pos)
	t.store, t.pos, t.near, t.quota, t.failed = store, pos, near, min(quota, lastQuota), false
}

var nopClosers = []reflect.Type{reflect.TypeOf(io.NopCloser(nil)), reflect.TypeOf(io.NopCloser(new(bufio.Reader)))}

// unwrapped returns the reader in an [io.NopCloser], or nil.
func unwrapped(r io.Reader) (inner io.Reader) {
	if imitate.Allowed && slices.Contains(nopClosers, reflect.TypeOf(r)) {
		inner, _ = reflect.TypeAssert[io.Reader](reflect.ValueOf(r).Field(0))
	}
	return inner
}

// beneath looks through any bufio.Reader or io.NopCloser that r is or reads, which would only slow
// the bytes down. It returns the input, or nil if that cannot be reached, and the
// buffers, outermost first.
func beneath(r io.Reader) (under io.Reader, layers []*buffer) {
	for {
		if inner := unwrapped(r); inner != nil {
			r = inner
			continue
		}
		b, ok := r.(*bufio.Reader)
		if !ok {
			return r, layers
		}
		layer := bufferOf(b)
		if layer == nil || layer.err != nil || slices.Contains(layers, layer) {
			return nil, nil
		}
		r, layers = layer.rd, append(layers, layer)
		if t := tapeOf(r); t != nil && (t.store != nil || t.failed) {
			return nil, nil
		} else if t != nil {
			r = t.r
		}
	}
}

func init() {
	input.Beneath = func(r io.Reader) (io.Reader, []byte) {
		r, layers := beneath(r)
		return r, buffered(nil, layers)
	}
}

// buffered appends to a copy of unread what the layers under it hold.
func buffered(unread []byte, layers []*buffer) []byte {
	for _, layer := range layers {
		unread = append(slices.Clip(unread), layer.unread()...)
	}
	return unread
}

// remaining estimates the bytes that the tape has not yet given, or gives -1.
func (t *tape) remaining() (n int64, ok bool) {
	if file, isFile := t.store.(*input.File); isFile {
		return max(0, file.Size()-t.pos), true
	}
	if stream, isStream := t.store.(*input.Stream); isStream {
		if end, ended := stream.Arrived(); ended {
			return max(0, end-t.pos), true
		}
	}
	if t.sizeless {
		return -1, !t.refused
	}
	r, layers := beneath(t.r)
	if n, ok = input.Remaining(r); n >= 0 {
		for _, layer := range layers {
			n += int64(len(layer.unread()))
		}
	} else if input.ProducerOf(r) == nil {
		t.sizeless, t.refused = true, !ok
	}
	return n, ok
}

// open reports whether the tape is or could be opened. Unread is what the
// standard reader has buffered.
func (t *tape) open(unread []byte) bool {
	if t.store != nil || t.failed || t.refused {
		return t.store != nil
	}
	first := t.mark != nil && t.mark.restores == nil
	if t.mark != nil && !t.mark.set(t) {
		return false
	}
	r, layers := beneath(t.r)
	store, pos := input.Open(r, buffered(unread, layers))
	if store == nil {
		if t.refused = t.sizeless; first {
			t.mark.restores = nil
		}
		return false
	}
	if stream, ok := store.(*input.Stream); ok && t.member {
		stream.Shared = true
	}
	for _, layer := range layers {
		pos -= int64(len(layer.unread()))
		layer.drop()
	}
	t.store, t.pos, t.near, t.quota = store, pos, nil, lastQuota
	if first {
		t.mark.at = pos
	}
	return true
}

// A writingTape is a tape over an io.WriterTo, which bufio.Reader looks for.
type writingTape struct{ *tape }

func (t writingTape) WriteTo(w io.Writer) (int64, error) {
	if t.store == nil {
		return t.r.(io.WriterTo).WriteTo(w)
	}
	return io.Copy(w, t.tape)
}
