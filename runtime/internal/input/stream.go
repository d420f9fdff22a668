package input

import (
	"bytes"
	"io"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
)

const (
	blockSize = 256 << 10
	// lead is how far a stream runs ahead of what is asked for.
	lead = 2 * blockSize
	// patience is the number of empty reads in a row that package bufio allows.
	patience = 100
)

// A Stream is a store over a reader that can only go forward. A goroutine
// fills it as far as has been asked for and then ends, so an abandoned stream
// is garbage once its last read returns.
type Stream struct {
	// AtEnd, if set, is called when the script is given the input's error.
	AtEnd func(error)
	// Shared says that the script may go on to use the reader itself, so a read must be waited for however long it takes.
	Shared bool

	r io.Reader
	// A file may be closed during a read, but a decompressor may not. A tethered stream reads only while the script waits for it.
	tethered bool

	mu      sync.Mutex
	grew    sync.Cond
	blocks  []block // contiguous; only the last can grow
	start   int64   // position of the first byte held
	end     int64   // position after the last
	demand  int64   // the pump stops here
	pumping bool
	stalled bool   // Rest has given up on the read that is in progress
	wake    func() // to be called when more has arrived
	err     error  // what ended the input
	joined  bool   // err came with the last bytes, not after them

	pos    int64 // where the script stands
	margin int64 // how much before pos the script's buffer may hold unused
	told   bool  // the script has been given err
}

type block struct {
	start int64
	data  []byte
	home  *[blockSize]byte // nil if data is not from the pool
}

var spareBlocks = reuse.Pool{New: func() any { return new([blockSize]byte) }}

// NewStream returns a stream of what r has left. It reads nothing yet.
func NewStream(r io.Reader) *Stream {
	s := &Stream{r: r}
	s.grew.L = &s.mu
	return s
}

// streamOf takes over the contents of b without copying them.
func streamOf(b *bytes.Buffer) *Stream {
	s := NewStream(b)
	data := b.Next(b.Len())
	s.blocks, s.end, s.err = []block{{data: data}}, int64(len(data)), io.EOF
	return s
}

// restore makes sure that unread precedes the script's position, and returns that.
func (s *Stream) restore(unread []byte) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if from := s.pos - int64(len(unread)); from < s.start {
		s.blocks = slices.Insert(s.blocks, 0, block{start: from, data: bytes.Clone(unread[:s.start-from])})
		s.start = from
	}
	s.margin = max(s.margin, int64(len(unread)))
	return s.pos
}

// Want asks for everything before pos, and a little more, to be read. It returns the position up
// to which bytes have arrived, and whether that is the end.
func (s *Stream) Want(pos int64) (end int64, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.want(pos + lead)
	return s.end, s.err != nil
}

func (s *Stream) want(pos int64) {
	s.demand = max(s.demand, pos)
	// Starting only for a whole block saves a goroutine for each small read.
	if !s.pumping && s.err == nil && s.end+blockSize <= s.demand {
		s.pumping = true
		go s.pump()
	}
}

// Arrived is Want for a caller that asks for nothing.
func (s *Stream) Arrived() (end int64, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.end, s.err != nil
}

// stall is how long a read may take before it is taken to be waiting for another process, which may never write.
const stall = 250 * time.Millisecond

// Rest makes a tethered stream leave its reader alone until more is asked for.
func (s *Stream) Rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rest()
}

func (s *Stream) rest() {
	if !s.tethered || !s.pumping {
		return
	}
	s.demand = s.start
	timer := time.AfterFunc(stall, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stalled = s.pumping && !s.Shared
		s.grew.Broadcast()
	})
	defer timer.Stop()
	for s.pumping && !s.stalled {
		s.grew.Wait()
	}
}

// Halt withdraws all demand. The stream is still usable.
func (s *Stream) Halt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.demand = s.start
}

// Notify calls wake, perhaps at once, when the stream has grown beyond end or
// has ended. Only the latest wake is kept.
func (s *Stream) Notify(end int64, wake func()) {
	s.mu.Lock()
	ready := s.end > end || s.err != nil
	if !ready {
		s.wake = wake
		s.want(end + lead)
	}
	s.mu.Unlock()
	if ready {
		wake()
	}
}

func (s *Stream) pump() {
	s.mu.Lock()
	for s.err == nil && s.end < s.demand {
		space := s.space()
		s.mu.Unlock()
		n, err := readSome(s.r, space)
		s.mu.Lock()
		last := &s.blocks[len(s.blocks)-1]
		last.data = last.data[:len(last.data)+n]
		s.end += int64(n)
		s.err, s.joined, s.stalled = err, n > 0, false
		s.grew.Broadcast()
		if wake := s.wake; wake != nil {
			s.wake = nil
			s.mu.Unlock()
			wake()
			s.mu.Lock()
		}
	}
	s.pumping = false
	s.grew.Broadcast()
	s.mu.Unlock()
}

// A fault is a reader's panic, kept until the script has read as far.
type fault struct{ value any }

func (fault) Error() string { return "the reader panicked" }

func readSome(r io.Reader, p []byte) (n int, err error) {
	defer func() {
		if value := recover(); value != nil {
			n, err = 0, fault{value}
		}
	}()
	for range patience {
		if n, err = r.Read(p); n != 0 || err != nil {
			return n, err
		}
	}
	return 0, io.ErrNoProgress
}

// space returns the unused end of the last block, adding a block if need be.
func (s *Stream) space() []byte {
	if n := len(s.blocks); n > 0 {
		if last := s.blocks[n-1]; last.home != nil && len(last.data) < blockSize {
			return last.home[len(last.data):]
		}
	}
	home := spareBlocks.Get().(*[blockSize]byte)
	s.blocks = append(s.blocks, block{s.end, home[:0], home})
	return home[:]
}

// at returns the bytes from pos to the end of their block, if they are held.
func (s *Stream) at(pos int64) []byte {
	if pos < s.start || pos >= s.end {
		return nil
	}
	b := s.blocks[sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].start > pos })-1]
	return b.data[pos-b.start:]
}

// CopyAt holds the lock for one block at a time, so as not to stall the pump.
func (s *Stream) CopyAt(p []byte, pos int64) (n int) {
	for n < len(p) {
		s.mu.Lock()
		more := copy(p[n:], s.at(pos+int64(n)))
		s.mu.Unlock()
		if more == 0 {
			break
		}
		n += more
	}
	return n
}

// Read reads on from the script's position.
func (s *Stream) Read(p []byte) (int, error) { return s.Next(p, s.pos) }

// Next gives the input's error once. After that it reads the input directly,
// because some inputs go on after an error or an end.
func (s *Stream) Next(p []byte, pos int64) (int, error) {
	if s.told {
		return s.r.Read(p)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.tethered {
		s.want(pos + lead)
	}
	waits := pos >= s.end && s.err == nil
	for pos >= s.end && s.err == nil {
		s.want(pos + lead)
		s.grew.Wait()
	}
	if waits {
		s.rest()
	}
	n := copy(p, s.at(pos))
	s.pos = pos + int64(n)
	s.margin = max(s.margin, int64(len(p)))
	s.told = s.pos == s.end && s.err != nil && (n == 0 || s.joined)
	if !s.told {
		s.drop(pos - s.margin)
		return n, nil
	}
	s.free(len(s.blocks))
	s.start = s.end
	if f, panicked := s.err.(fault); panicked {
		panic(f.value)
	}
	if s.AtEnd != nil {
		s.AtEnd(s.err)
	}
	return n, s.err
}

// Pos returns the script's position.
func (s *Stream) Pos() int64 { return s.pos }

// Ended reports whether the script has read to the end, and so whether the
// underlying reader is the script's to use again.
func (s *Stream) Ended() bool { return s.told }

// Holds is false if pos has been dropped.
func (s *Stream) Holds(pos int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.start <= pos
}

// Pass frees the blocks before pos, and puts the script there.
func (s *Stream) Pass(pos int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pos = pos
	s.drop(pos)
}

// drop frees the blocks before pos, but for the last, which the pump may be filling.
func (s *Stream) drop(pos int64) {
	n := 0
	for n+1 < len(s.blocks) && s.blocks[n+1].start <= pos {
		n++
	}
	if n > 0 {
		s.free(n)
		s.start = s.blocks[0].start
	}
}

func (s *Stream) free(n int) {
	for _, b := range s.blocks[:n] {
		if b.home != nil {
			spareBlocks.Put(b.home)
		}
	}
	s.blocks = slices.Delete(s.blocks, 0, n)
}
