package part

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A Decoder undoes one kind of compression.
type Decoder struct {
	Name string // as the description's compression key spells it
	// Open is given an io.ReaderAt too, unless the file is a pipe.
	Open func(io.Reader) (io.ReadCloser, error)
}

// A Hungry reader is one that a [Decoder] opens, and that may keep a great deal
// of its output in memory.
type Hungry interface {
	// Memory returns how many bytes it may keep, beyond what any decoder does.
	Memory() int64
}

// A File is an input, decompressed if need be, with a window on its start.
type File struct {
	Compression string // the name of the decoder in use, if any
	Memory      int64  // see [Hungry]

	file   *os.File
	size   int64 // negative unless the content can be read at any offset
	offset int64 // of head in the content

	rest    io.Reader // what follows head
	head    []byte
	err     error // what ended rest
	decoder io.Closer
}

// sniffSize is enough for the marks that tell a file's kind.
const sniffSize = 16

// Open opens a file, and recognises its compression by content.
func Open(path string, decoders []Decoder) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Cause(err)
	}
	f := &File{file: file, rest: file, size: -1}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		f.size = info.Size()
	}
	head, _ := f.Head(sniffSize)
	name := compression(head)
	if name == "" || len(decoders) == 0 {
		return f, nil
	}
	i := slices.IndexFunc(decoders, func(d Decoder) bool { return d.Name == name })
	if i < 0 {
		f.Close()
		return nil, undecoded(name)
	}
	packed := f.stream()
	if f.size >= 0 {
		packed = io.NewSectionReader(file, 0, f.size)
	}
	content, err := decoders[i].Open(packed)
	if err != nil {
		f.Close()
		return nil, unreadable(err)
	}
	f.decoder, f.Compression = content, name
	if hungry, ok := content.(Hungry); ok {
		f.Memory = hungry.Memory()
	}
	f.replace(content)
	return f, nil
}

func undecoded(compression string) error {
	return fmt.Errorf("the file is compressed with %s; add compression: %[1]s to the description", compression)
}

func compression(head []byte) string {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return "gzip"
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return "zstd"
	case len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18": // A skippable frame.
		return "zstd"
	case len(head) >= 10 && string(head[:3]) == "BZh" && (string(head[4:10]) == "1AY&SY" || string(head[4:10]) == "\x17rE8P\x90"): // A block, or the end.
		return "bzip2"
	}
	return ""
}

// Cause drops the path from an error, since messages start with it.
func Cause(err error) error {
	var path *fs.PathError
	if errors.As(err, &path) {
		return path.Err
	}
	return err
}

func unreadable(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut off (unexpected EOF); fetch or write it again")
	}
	return fmt.Errorf("cannot read the file: %w", Cause(err))
}

// Close releases the file. Reading a part of it afterwards fails. It may be
// called twice, but not while Next is running.
func (f *File) Close() {
	if f.decoder != nil {
		f.decoder.Close()
		f.decoder = nil
	}
	f.file.Close()
}

// Head returns the start of what is left: n bytes or more, if there are so
// many, and whether that is known to be all.
func (f *File) Head(n int) (data []byte, whole bool) {
	if f.size >= 0 {
		n = int(min(int64(n), max(f.size-f.offset, int64(len(f.head)))+1))
	}
	f.head, f.err = fill(f.head, n, f.rest, f.err)
	return f.head, f.err == io.EOF
}

// fill reads until data has n bytes, or there is an error. Unlike io.ReadFull
// it keeps a clean end apart from a cut-off stream.
func fill(data []byte, n int, r io.Reader, err error) ([]byte, error) {
	if err == nil && len(data) < n {
		data = slices.Grow(data, n-len(data))
	}
	for err == nil && len(data) < n {
		var got int
		got, err = r.Read(data[len(data):n])
		data = data[:len(data)+got]
	}
	return data, err
}

// Err returns the error, if any, that has kept Head from giving more.
func (f *File) Err() error {
	if f.err == nil || f.err == io.EOF {
		return nil
	}
	return unreadable(f.err)
}

// Discard drops n bytes that Head has returned.
func (f *File) Discard(n int) {
	f.head = f.head[n:]
	f.offset += int64(n)
}

// Whole returns the content for reading at any offset. A compressed file or a
// pipe is held in memory.
func (f *File) Whole() (*io.SectionReader, error) {
	if f.size >= 0 {
		return io.NewSectionReader(f.file, f.offset, f.size-f.offset), nil
	}
	data, err := io.ReadAll(f.stream())
	if err != nil {
		return nil, unreadable(err)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), nil
}

// stream returns all that is left.
func (f *File) stream() io.Reader {
	if f.err != nil {
		return io.MultiReader(bytes.NewReader(f.head), failed{f.err})
	}
	return io.MultiReader(bytes.NewReader(f.head), f.rest)
}

// Filter makes the content what a reader makes of all that is left.
func (f *File) Filter(reader func(io.Reader) io.Reader) { f.replace(reader(f.stream())) }

func (f *File) replace(content io.Reader) {
	f.rest, f.head, f.err, f.size = content, nil, nil, -1
}

type failed struct{ err error }

func (r failed) Read([]byte) (int, error) { return 0, r.err }

// foreign lists files that people mistake for text, with what to do.
var foreign = []struct{ mark, remedy string }{
	{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0", "a spreadsheet; save it as CSV"},
	{"\xfd7zXZ\x00", "compressed with xz; use gzip, zstd or bzip2"},
	{"\x04\x22\x4d\x18", "compressed with lz4; use gzip, zstd or bzip2"},
	{"SQLite format 3\x00", "an SQLite database; export the table as CSV"},
	{"ARROW1\x00", "in Arrow's own format; save it as Parquet"},
	{"Obj\x01", "Avro; save it as Parquet"},
	{"PAR1\x15", "Parquet; add format: parquet to the description"},
	{"\xff\xfe\x00\x00", "UTF-32; save it as UTF-8"},
	{"\x00\x00\xfe\xff", "UTF-32; save it as UTF-8"},
}

// tarMark ends the name and sizes at the start of a tar archive.
const tarMark, tarMarkAt = "\x00ustar", 256

// RefuseForeign says what to do with a file that is not text.
func (f *File) RefuseForeign() error {
	head, _ := f.Head(sniffSize)
	if name := compression(head); name != "" && f.decoder != nil {
		return errors.New("the file is compressed twice; unpack it once")
	} else if name != "" {
		return undecoded(name)
	}
	if head, _ := f.Head(tarMarkAt + len(tarMark)); bytes.HasPrefix(head[min(len(head), tarMarkAt):], []byte(tarMark)) {
		return errors.New("the file is a tar archive; unpack it, and name the files inside")
	}
	for _, kind := range foreign {
		if strings.HasPrefix(string(head[:min(len(head), sniffSize)]), kind.mark) {
			return errors.New("the file is " + kind.remedy)
		}
	}
	return nil
}
