package scan

import (
	"encoding/csv"
	"errors"
	"reflect"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A decoder of github.com/jszwec/csvutil takes one record from its reader for each struct that it fills. So each chunk
// gets a copy of the script's decoder that reads the chunk's records, and the script's own csv.Reader is moved on beneath it.
// The runtime does not import that module, which is why its fields are found by name.

// A structDecoder is a *csvutil.Decoder.
type structDecoder interface{ Decode(target any) error }

// Structs is a cursor over records that are decoded into structs.
type Structs struct {
	*Records
	decoder structDecoder
	taken   bool // the decoder has had the current record
}

var errOneRecord = errors.New("the target takes other than one record")

// Decode fills target from the current row. After an error the row must be declined.
func (s *Structs) Decode(target any) error {
	s.taken = false
	if err := s.decoder.Decode(target); err != nil || s.taken {
		return err
	}
	return errOneRecord
}

// A recordFeed gives a decoder the current record of a cursor, once.
type recordFeed Structs

func (f *recordFeed) Read() ([]string, error) {
	if f.taken {
		return nil, errOneRecord
	}
	f.taken = true
	return f.Record(), nil
}

// StructRows returns as a source the records that a *csvutil.Decoder has left, or nil unless it reads a [csv.Reader].
func StructRows(d structDecoder) source.Source[Structs] {
	fields := reflect.ValueOf(d).Elem()
	r, _ := reflect.TypeAssert[*csv.Reader](private(fields, "r"))
	if r == nil {
		return nil
	}
	records := RecordRows(r)
	if records == nil {
		return nil
	}
	return &structRows{records.(*rows[Records, *Records]), copyOf(fields)}
}

// private returns a field of an addressable struct, such that it can be read and set though it is not exported.
func private(of reflect.Value, name string) reflect.Value {
	field := of.FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// copyOf returns a copy of a decoder's fields that shares nothing which decoding changes.
func copyOf(fields reflect.Value) reflect.Value {
	c := reflect.New(fields.Type()).Elem()
	c.Set(fields)
	private(c, "unused").SetZero()
	return c
}

type structRows struct {
	*rows[Records, *Records]
	pattern reflect.Value // the decoder as it was when the stage opened
}

func (s *structRows) Claim(size int, wake func()) (source.Chunk[Structs], source.Status) {
	c, status := s.rows.Claim(size, wake)
	if status != source.Claimed {
		return nil, status
	}
	return &structChunk{Chunk: c, pattern: s.pattern}, status
}

type structChunk struct {
	source.Chunk[Records]
	pattern reflect.Value
}

func (c *structChunk) Load(declined *source.Declines) *Structs {
	cursor, fields := &Structs{Records: c.Chunk.Load(declined)}, copyOf(c.pattern)
	private(fields, "r").Set(reflect.ValueOf((*recordFeed)(cursor)))
	cursor.decoder, _ = reflect.TypeAssert[structDecoder](fields.Addr())
	return cursor
}

func (c *structChunk) Rest(row int) source.Chunk[Structs] {
	return &structChunk{Chunk: c.Chunk.Rest(row), pattern: c.pattern}
}
