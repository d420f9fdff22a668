package gzip

import (
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/unpack"
)

// expected unpacks the files that the script is about to open. Nothing happens
// until it has opened one of them as gzip, so a wrong hint costs little.
var expected queue

func init() { input.Expect = expected.reset }

type queue struct {
	mu    sync.Mutex
	paths []string // not yet opened by the script
	ahead []*early // for the first of paths
}

// An early is a file opened ahead of the script. It is only a cache.
type early struct {
	ready  chan struct{} // closed once the rest is set
	file   *os.File
	info   fs.FileInfo
	stream *input.Stream // nil if the file is of no use
	fast   *unpack.Reader
}

const (
	// leastDepth is too little of a file to be worth unpacking ahead.
	leastDepth = 1 << 20
	// smallFile is a size below which unpacking costs less than handing over.
	smallFile = 4 << 10
	// horizon bounds the search for a file among those expected.
	horizon = 1024
)

func (q *queue) reset(paths []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.skip(len(q.paths))
	q.paths = slices.Clone(paths)
}

// take returns the file that o reads, if it is being unpacked and has not
// changed. It starts on the files that follow.
func (q *queue) take(o *origin) *early {
	f, ok := o.under.(*os.File)
	if !ok {
		return nil
	}
	e := q.advance(f.Name(), o.size >= smallFile)
	if e == nil {
		return nil
	}
	<-e.ready
	if now, err := f.Stat(); err != nil || e.stream == nil || o.start != 0 || !input.Unchanged(e.info, now) {
		e.abandon()
		return nil
	}
	e.stream.Halt() // from here it keeps pace with the script, which may not want it all
	return e
}

// advance moves past path. Its size is the best guess at that of the next files.
func (q *queue) advance(path string, large bool) (e *early) {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.paths[:min(len(q.paths), horizon)], path)
	if i < 0 {
		return nil
	}
	if q.skip(i); len(q.ahead) > 0 {
		e = q.ahead[0]
		q.ahead = slices.Delete(q.ahead, 0, 1)
	}
	q.paths = q.paths[1:]

	// The file just taken may still hold its whole depth.
	s, room := settings.Get(), heap.Lookahead(heap.Live())
	width := min(int64(s.Cores), room/leastDepth-1)
	for large && s.Cores > 1 && len(q.ahead) < min(len(q.paths), int(width)) {
		next := &early{ready: make(chan struct{})}
		go next.open(q.paths[len(q.ahead)], room/(width+1)-leastDepth)
		q.ahead = append(q.ahead, next)
	}
	return e
}

// skip gives up the first n files.
func (q *queue) skip(n int) {
	started := min(n, len(q.ahead))
	for _, e := range q.ahead[:started] {
		go e.abandon()
	}
	q.paths, q.ahead = q.paths[n:], slices.Delete(q.ahead, 0, started)
}

// open ignores errors: the script meets them itself. It looks before opening,
// because merely opening a pipe or a device has effects.
func (e *early) open(path string, depth int64) {
	defer close(e.ready)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	f, err := os.Open(path)
	if err != nil {
		return
	}
	if e.info, err = f.Stat(); err != nil || !settled(e.info.ModTime()) {
		f.Close()
		return
	}
	e.file, e.fast = f, unpack.NewReader(f, 0, f)
	e.stream = input.NewStream(e.fast)
	e.stream.Want(depth)
}

// settled reports whether a write now would surely change a file's time.
func settled(modified time.Time) bool {
	if modified.Nanosecond() == 0 {
		return time.Since(modified) > 3*time.Second
	}
	return time.Since(modified) > 100*time.Millisecond
}

func (e *early) abandon() {
	if <-e.ready; e.stream != nil {
		e.stream.Halt()
		e.file.Close()
	}
}
