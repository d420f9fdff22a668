package verify

import (
	"bufio"
	"hash/maphash"
	"io"
	"os"
)

var seed = maphash.MakeSeed()

// A part is one thing that a run shows or leaves. Its bytes stay on disk, as they may be many.
// A nil part stands for a file that the run left alone.
type part struct {
	state  string // what is compared beside its bytes: an exit status, or a file's type and mode
	path   string // empty if it has no bytes
	size   int64
	digest uint64
}

func newPart(state, path string) (*part, error) {
	p := &part{state: state, path: path}
	if path == "" {
		return p, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var hash maphash.Hash
	hash.SetSeed(seed)
	p.size, err = io.Copy(&hash, f)
	p.digest = hash.Sum64()
	return p, err
}

func (p *part) describeState() string {
	if p == nil {
		return "left alone"
	}
	return p.state
}

func (p *part) equal(q *part) bool {
	return p == q || p != nil && q != nil && p.state == q.state && p.size == q.size && p.digest == q.digest
}

// A text is a part's bytes as they are compared when they are not equal: in lines, without what varies from run to run.
type text struct {
	*part
	filter filter
	lines  []uint64 // hashes
}

func readText(p *part, f filter) (*text, error) {
	t := &text{part: p, filter: f}
	return t, t.scan(func(line []byte) bool {
		t.lines = append(t.lines, maphash.Bytes(seed, line))
		return true
	})
}

// scan gives yield each line with its ending. A very long one comes in pieces.
func (t *text) scan(yield func([]byte) bool) error {
	if t.path == "" {
		return nil
	}
	f, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := func(yield func([]byte) bool) {
		for r := bufio.NewReaderSize(f, 1<<20); err == nil || err == bufio.ErrBufferFull; {
			var line []byte
			if line, err = r.ReadSlice('\n'); len(line) > 0 && !yield(line) {
				return
			}
		}
	}
	t.filter.apply(lines)(yield)
	if err == io.EOF || err == bufio.ErrBufferFull {
		return nil
	}
	return err
}

// line returns a line, counted from zero, or "" past the end.
func (t *text) line(n int) (found string) {
	err := t.scan(func(line []byte) bool {
		if n--; n < 0 {
			found = string(line)
		}
		return n >= 0
	})
	if err != nil {
		return err.Error()
	}
	return found
}
