package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A chunk reads one leaf of a row group, from page to page. An entry is a value,
// or a place where the leaf or something around it is null or empty.
type chunk struct {
	meaning
	*buffers
	group  *rowGroup
	column *parquet.Column
	meta   *format.ColumnMetaData // nil until the first page is read
	left   int64                  // entries in later pages

	// The present page.
	entries, at int
	next        int  // the place of the next value that is not null
	nulls       bool // some entry is no value
	indexed     bool // its values are indexes into the dictionary
}

// buffers outlive a chunk, since a row group takes too little time to repay them.
type buffers struct {
	in                       *bufio.Reader
	packed, plain            []byte
	repetitions, definitions []byte
	indexes                  []int32
	dictionary, values       vector
	physical                 physical
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{in: bufio.NewReaderSize(nil, 8<<10)} }}

func openChunk(g *rowGroup, column *parquet.Column) *chunk {
	c := &chunk{meaning: meaningOf(column.Type()), buffers: spareBuffers.Get().(*buffers), group: g, column: column}
	c.dictionary.len = 0
	return c
}

func (c *chunk) close() {
	c.in.Reset(nil)
	spareBuffers.Put(c.buffers)
}

// ready returns the number of entries left in the page, once it has some.
func (c *chunk) ready() (int, error) {
	for c.at == c.entries {
		if err := c.readPage(); err != nil {
			return 0, err
		}
	}
	return c.entries - c.at, nil
}

func (c *chunk) ended() bool { return c.at == c.entries && c.left <= 0 }

func (c *chunk) readPage() error {
	if c.meta == nil {
		c.meta = &c.group.Columns[c.column.Index()].MetaData
		start := c.meta.DataPageOffset
		if at := c.meta.DictionaryPageOffset; at > 0 && at < start || start == 0 {
			start = at
		}
		// The count of entries ends the chunk, since some writers understate its size.
		c.left = c.meta.NumValues
		c.in.Reset(io.NewSectionReader(c.group.content, start, c.group.content.Size()-start))
	}
	if c.left <= 0 {
		return errors.New("it has fewer values than rows")
	}
	var header format.PageHeader
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(c.in)).Decode(&header); err != nil {
		return err
	}
	if size := int64(header.CompressedPageSize); size < 0 || size > c.group.content.Size() || header.UncompressedPageSize < 0 {
		return errors.New("a page has an impossible size")
	}
	c.packed = resize(c.packed, int(header.CompressedPageSize))
	if _, err := io.ReadFull(c.in, c.packed); err != nil {
		return err
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(c.packed) {
		return errors.New("a page fails its checksum")
	}
	size := int(header.UncompressedPageSize)
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		data, err := c.decompress(c.packed, size)
		if err != nil {
			return err
		}
		return c.decode(&c.dictionary, format.Plain, slices.Clip(data), int(header.DictionaryPageHeader.V.NumValues))
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return c.readVersion1(&header.DataPageHeader.V, size)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return c.readVersion2(&header.DataPageHeaderV2.V, size)
	case header.Type == format.IndexPage:
		return nil
	}
	return fmt.Errorf("a page is of the type %v, but lacks its header", header.Type)
}

// readVersion1 reads a page whose levels are compressed with its values, each after its length.
func (c *chunk) readVersion1(h *format.DataPageHeader, size int) error {
	data, err := c.decompress(c.packed, size)
	if err != nil || h.NumValues == 0 {
		return err
	}
	var levels [2][]byte
	for i, most := range [...]int{c.column.MaxRepetitionLevel(), c.column.MaxDefinitionLevel()} {
		if most == 0 {
			continue
		} else if e := [...]format.Encoding{h.RepetitionLevelEncoding, h.DefinitionLevelEncoding}[i]; e != format.RLE {
			return fmt.Errorf("its levels have the obsolete encoding %v", e)
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels[i], data = slices.Clip(data)[4:end], data[end:]
	}
	return c.start(int(h.NumValues), levels[0], levels[1], h.Encoding, data)
}

// readVersion2 reads a page of which only the values are compressed.
func (c *chunk) readVersion2(h *format.DataPageHeaderV2, size int) (err error) {
	middle := int(h.RepetitionLevelsByteLength)
	end := middle + int(h.DefinitionLevelsByteLength)
	data := c.packed[end:len(c.packed):len(c.packed)]
	if !h.IsCompressed.Valid || h.IsCompressed.V {
		if data, err = c.decompress(data, size-end); err != nil {
			return err
		}
	}
	return c.start(int(h.NumValues), c.packed[:middle], c.packed[middle:end], h.Encoding, data)
}

// decompress takes no bytes for none, which a page of nulls may have whatever its codec.
func (c *chunk) decompress(packed []byte, size int) (_ []byte, err error) {
	if c.meta.Codec == format.Uncompressed || len(packed) == 0 {
		return packed, nil
	}
	c.plain, err = parquet.LookupCompressionCodec(c.meta.Codec).Decode(resize(c.plain, size), packed)
	return c.plain, err
}

// start makes a page the present one.
func (c *chunk) start(entries int, repetitions, definitions []byte, e format.Encoding, data []byte) (err error) {
	if entries < 0 || int64(entries) > c.left {
		return errors.New("a page has an impossible number of values")
	}
	// The library trusts lengths in the data as far as a slice's capacity, where an earlier page may lie.
	repetitions, definitions, data = slices.Clip(repetitions), slices.Clip(definitions), slices.Clip(data)
	if c.repetitions, err = decodeLevels(c.repetitions, repetitions, entries, c.column.MaxRepetitionLevel()); err != nil {
		return err
	}
	count, most := entries, c.column.MaxDefinitionLevel()
	if c.definitions, err = decodeLevels(c.definitions, definitions, entries, most); err != nil {
		return err
	} else if most > 0 {
		count = bytes.Count(c.definitions, []byte{byte(most)})
	}
	//lint:ignore SA1019 Writers should not use PlainDictionary, but many have.
	c.indexed = count > 0 && (e == format.PlainDictionary || e == format.RLEDictionary)
	if c.indexed {
		err = c.decodeIndexes(data, count)
	} else {
		err = c.decode(&c.values, e, data, count)
	}
	if err == nil {
		c.left, c.entries, c.at, c.next, c.nulls = c.left-int64(entries), entries, 0, 0, count < entries
	}
	return err
}

var errShort = errors.New("a page has fewer values than it says")

func decodeLevels(levels, data []byte, entries, most int) (_ []byte, err error) {
	if most == 0 || entries == 0 {
		return levels[:0], nil
	}
	if levels, err = (&rle.Encoding{BitWidth: bits.Len(uint(most))}).DecodeLevels(levels, data); err == nil && len(levels) < entries {
		err = errShort
	}
	return levels[:min(entries, len(levels))], err
}

func (c *chunk) decodeIndexes(data []byte, count int) (err error) {
	// If an index takes no bits, writers differ on what follows, and the library may leave its output as it was.
	if len(data) == 0 && c.dictionary.len == 1 || len(data) > 0 && data[0] == 0 {
		c.indexes = resize(c.indexes, count)
		clear(c.indexes)
		return nil
	}
	if c.indexes, err = parquet.RLEDictionary.DecodeInt32(c.indexes, data); err != nil {
		return err
	} else if len(c.indexes) < count {
		return errShort
	}
	c.indexes = c.indexes[:count]
	return nil
}

func resize[V any](s []V, n int) []V { return slices.Grow(s[:0], n)[:n] }

func (c *chunk) repetition() int {
	if len(c.repetitions) == 0 {
		return 0
	}
	return int(c.repetitions[c.at])
}

func (c *chunk) definition() int {
	if len(c.definitions) == 0 {
		return 0
	}
	return int(c.definitions[c.at])
}

// source returns the vector that has the page's values.
func (c *chunk) source() *vector {
	if c.indexed {
		return &c.dictionary
	}
	return &c.values
}

// take moves over an entry that is a value, and returns where that is.
func (c *chunk) take() (*vector, int) {
	i := c.next
	if c.at, c.next = c.at+1, c.next+1; c.indexed {
		i = int(c.indexes[i])
	}
	if uint(i) >= uint(c.source().len) {
		panic("an index is beyond its dictionary") // It is reported as damage.
	}
	return c.source(), i
}

// read gives rows of the present page of a leaf that is in no list. Their text
// stays where it is.
func (c *chunk) read(out *part.Column, rows int) error {
	out.Store(c.storage)
	switch v := c.source(); c.storage {
	case part.Ints:
		expand(c, out.Ints[:rows], out.Null, v.ints[:v.len])
	case part.Uints:
		expand(c, out.Uints[:rows], out.Null, v.uints[:v.len])
	case part.Floats:
		expand(c, out.Floats[:rows], out.Null, v.floats[:v.len])
	case part.Bools:
		expand(c, out.Bools[:rows], out.Null, v.bools[:v.len])
	case part.Times:
		out.Timing = c.timing
		expand(c, out.Times[:rows], out.Null, v.times[:v.len])
	default:
		out.Data, out.Dialect = v.text, c.dialect
		expand(c, out.Cells[:rows], out.Null, v.cells[:v.len])
	}
	return nil
}

// expand gives each of the next entries its value, or zero if it is null. An
// index beyond the dictionary panics, which is reported as damage.
func expand[V any](c *chunk, out []V, null []bool, values []V) {
	count, most := len(out), byte(c.column.MaxDefinitionLevel())
	var levels []byte
	if c.nulls {
		levels = c.definitions[c.at:][:len(out)]
		count = bytes.Count(levels, []byte{most})
	}
	if c.indexed {
		for i, index := range c.indexes[c.next:][:count] {
			out[i] = values[index]
		}
	} else {
		copy(out, values[c.next:][:count])
	}
	c.at, c.next = c.at+len(out), c.next+count
	null = null[:len(out)]
	clear(null)
	// From the end, the values move apart in place, until no null is left before them.
	for i := len(out) - 1; i >= count; i-- {
		if levels[i] == most {
			count--
			out[i] = out[count]
		} else {
			var zero V
			out[i], null[i] = zero, true
		}
	}
}
