package lag

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

type writerFields struct {
	gzip.Header
	w           io.Writer
	level       int //lint:ignore U1000 it holds the place of the library's field
	wroteHeader bool
	closed      bool
	buf         [10]byte //lint:ignore U1000 it holds the place of the library's field
	compressor  *flate.Writer
	digest      uint32 //lint:ignore U1000 it holds the place of the library's field
	size        uint32
	err         error
}

var fieldsOf = imitate.Mirror[writerFields, gzip.Writer]()

// made lists the writers that may be open. A forgotten one must still let the collector close its file.
var made struct {
	sync.Mutex
	writers []weak.Pointer[gzip.Writer]
	kept    int // how many there were when the list was last swept
}

// NewGzip is [gzip.NewWriter].
func NewGzip(w io.Writer) *gzip.Writer { return note(gzip.NewWriter(w), w) }

// NewGzipLevel is [gzip.NewWriterLevel].
func NewGzipLevel(w io.Writer, level int) (*gzip.Writer, error) {
	z, err := gzip.NewWriterLevel(w, level)
	return note(z, w), err
}

// ResetGzip is [gzip.Writer.Reset].
func ResetGzip(z *gzip.Writer, w io.Writer) {
	z.Reset(w)
	note(z, w)
}

func note(z *gzip.Writer, w io.Writer) *gzip.Writer {
	if _, inMemory := w.(*bytes.Buffer); inMemory || fieldsOf(z) == nil {
		return z
	}
	made.Lock()
	defer made.Unlock()
	if len(made.writers) > 2*made.kept+16 {
		seen := map[weak.Pointer[gzip.Writer]]bool{}
		made.writers = slices.DeleteFunc(made.writers, func(p weak.Pointer[gzip.Writer]) bool {
			known := seen[p]
			seen[p] = true
			return known || p.Value() == nil
		})
		made.kept = len(made.writers)
	}
	made.writers = append(made.writers, weak.Make(z))
	return z
}

// open returns the writers that have not been closed, and forgets the rest.
func open() (writers []*gzip.Writer) {
	made.Lock()
	defer made.Unlock()
	seen := map[*gzip.Writer]bool{}
	made.writers = slices.DeleteFunc(made.writers, func(p weak.Pointer[gzip.Writer]) bool {
		z := p.Value()
		if z == nil || seen[z] || fieldsOf(z).closed {
			return true
		}
		seen[z], writers = true, append(writers, z)
		return false
	})
	return writers
}

// leastWritten is how much a writer must have been given before it lags.
const leastWritten = 32 << 10

// Compressors stands, to a stage, for all the gzip writers of this package that write to a file, directly or through a bufio.Writer.
type Compressors struct{ writers }

// Resume hands the workers what is queued, and now and then lets more writers lag.
func (Compressors) Resume() {
	if resume() {
		defer surveyed(stats.Now())
		survey(settings.Get().Chunk != 0)
	}
}

// survey finds the writers that may start to lag. Tests want even the smallest to.
func survey(small bool) {
	writers, users := open(), map[*os.File]int{}
	for _, z := range writers {
		file, known := compressesTo(fieldsOf(z).w)
		if !known { // It may lead to another's file.
			return
		}
		users[file]++
	}
	for _, z := range writers {
		fields := fieldsOf(z)
		file, _ := compressesTo(fields.w)
		buffer, _ := fields.w.(*bufio.Writer)
		if fields.wroteHeader && fields.err == nil && fields.compressor != nil && (fields.size >= leastWritten || small) &&
			file != nil && lagging[file] == nil && users[file] == 1 && mayLag(file, buffer) {
			standInFor(fields, file)
		}
	}
}

// compressesTo returns the file that w, which lies under a compressor, is or buffers, or nil if w is memory.
// Unlike [destination] it follows one buffer and no more, since a worker will run all that lies on the way,
// and it does not know another compressor, which may lag itself.
func compressesTo(w io.Writer) (file *os.File, known bool) {
	if b, ok := w.(*bufio.Writer); ok && b != nil && underBuffer(b) != nil {
		w = *underBuffer(b)
	}
	file, known = w.(*os.File)
	_, inMemory := w.(*bytes.Buffer)
	return file, known || inMemory
}

// A standIn is a flate.Writer whose Write only passes the bytes to a queue. The library's calls two functions that are
// fields: one to take in bytes, and one to work on them.
type standIn struct {
	flate.Writer
	queue *queue
}

var (
	fillOf  = funcField("fill", reflect.TypeFor[func(*byte, []byte) int]())
	stepOf  = funcField("step", reflect.TypeFor[func(*byte)]())
	errorOf = imitate.Field[error, flate.Writer]("d", "err")

	spareStandIns []*standIn
)

// funcField returns the offset of a function in a flate.Writer, or -1 unless it has the type like, but for what its
// first parameter points to.
func funcField(name string, like reflect.Type) int {
	d, ok := reflect.TypeFor[flate.Writer]().FieldByName("d")
	if !imitate.Allowed || !ok || d.Type.Kind() != reflect.Struct {
		return -1
	}
	f, ok := d.Type.FieldByName(name)
	ins := append([]reflect.Type{reflect.PointerTo(d.Type)}, slices.Collect(like.Ins())[1:]...)
	if !ok || f.Type.Kind() != reflect.Func || !slices.Equal(slices.Collect(f.Type.Ins()), ins) || !slices.Equal(slices.Collect(f.Type.Outs()), slices.Collect(like.Outs())) {
		return -1
	}
	return int(d.Offset + f.Offset)
}

// standInFor puts a queue before a writer's compressor, if the library's is as expected.
func standInFor(fields *writerFields, file *os.File) {
	compressor := fields.compressor
	if fillOf < 0 || stepOf < 0 || errorOf(compressor) == nil || *errorOf(compressor) != nil {
		return
	}
	var s *standIn
	if n := len(spareStandIns); n > 0 {
		s, spareStandIns = spareStandIns[n-1], spareStandIns[:n-1]
		*errorOf(&s.Writer) = nil
	} else {
		s = new(standIn)
		*(*func(unsafe.Pointer))(unsafe.Add(unsafe.Pointer(&s.Writer), stepOf)) = func(unsafe.Pointer) {}
		*(*func(unsafe.Pointer, []byte) int)(unsafe.Add(unsafe.Pointer(&s.Writer), fillOf)) = func(_ unsafe.Pointer, p []byte) int {
			_, *errorOf(&s.Writer) = s.queue.Write(p)
			return len(p)
		}
	}
	s.queue = &queue{target: compressor, separate: true, file: file, release: func() {
		// If the compressor has met an error after all, it returns it to the next call.
		fields.compressor, s.queue = compressor, nil
		spareStandIns = append(spareStandIns, s)
	}}
	fields.compressor, lagging[file] = &s.Writer, s.queue
}
