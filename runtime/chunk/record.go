package chunk

import "github.com/makeparallel/makeparallel/runtime/internal/scratch"

// A record locates spilled rows. The zero record stands for none.
type record struct {
	scratch.Extent
	rows int32
	sum  uint32
}

// read returns the record's bytes, in buffer if they fit.
func (r record) read(buffer []byte) []byte {
	return r.Read(buffer, func(data []byte) bool { return scratch.Checksum(data) == r.sum })
}
