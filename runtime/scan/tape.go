package scan

import (
	"io"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
)

// A tape stands between a standard reader and its input. It passes reads
// straight through until it is opened; then it can be wound to any position
// that the script has not passed. An error closes it again.
type tape struct {
	r      io.Reader
	failed bool // the last read gave an error, which the reader may not have reported yet

	store input.Store // nil unless open
	pos   int64       // of the next byte to be read
	near  []byte      // the bytes at pos, if a chunk holds them
	quota int         // the most that the next read gives
}

// firstQuota is small because what is buffered after one move is usually
// dropped by the next. The quota doubles with each read.
const firstQuota, lastQuota = 256, 1 << 20

func (t *tape) Read(p []byte) (n int, err error) {
	if t.store == nil {
		n, err = t.r.Read(p)
		t.failed = err != nil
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

// beneath looks through any Reader that the tape reads, which would only slow
// the bytes down. It returns the input and the Readers, outermost first.
func (t *tape) beneath() (r io.Reader, layers []*Reader) {
	for r = t.r; ; {
		layer, ok := r.(*Reader)
		if !ok || layer == nil || layer.tape == nil || layer.tape.store != nil || layer.tape.failed || !layer.onTape() {
			return r, layers
		}
		r, layers = layer.tape.r, append(layers, layer)
	}
}

func init() {
	input.Beneath = func(r io.Reader) (io.Reader, []byte) {
		r, layers := (&tape{r: r}).beneath()
		if _, opaque := r.(*Reader); opaque {
			return nil, nil
		}
		return r, buffered(nil, layers)
	}
}

// buffered appends to a copy of unread what the layers under it hold.
func buffered(unread []byte, layers []*Reader) []byte {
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
		if end, ended := stream.Want(t.pos); ended {
			return max(0, end-t.pos), true
		}
	}
	r, layers := t.beneath()
	if _, opaque := r.(*Reader); opaque {
		return 0, false
	}
	if n, ok = input.Remaining(r); n >= 0 {
		for _, layer := range layers {
			n += int64(layer.Buffered())
		}
	}
	return n, ok
}

// open reports whether the tape is or could be opened. Unread is what the
// standard reader has buffered.
func (t *tape) open(unread []byte) bool {
	if t.store != nil || t.failed {
		return t.store != nil
	}
	r, layers := t.beneath()
	if _, opaque := r.(*Reader); opaque {
		return false
	}
	store, pos := input.Open(r, buffered(unread, layers))
	if store == nil {
		return false
	}
	for _, layer := range layers {
		pos -= int64(layer.Buffered())
		layer.drop()
	}
	t.store, t.pos, t.near, t.quota = store, pos, nil, lastQuota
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
