package structs

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// UnmarshalText is csvutil's Unmarshal, which is given as whole. Each part of the text goes to that with the header.
// If all are good CSV then so is the whole, with the same records. If any fails, the library is given the whole.
func UnmarshalText[S ~[]T, T any](whole func([]byte, any) error, text []byte, out *S) error {
	header := text[:recordEnd(text, 0)]
	type part struct {
		text       []byte
		at, filled int // in the rows, which have room for one from each line
	}
	var parts []part
	room := 0
	for rest := text[len(header):]; len(rest) > 0; {
		end := recordEnd(rest, batchSize())
		parts = append(parts, part{text: rest[:end], at: room})
		room, rest = room+bytes.Count(rest[:end-1], []byte("\n"))+1, rest[end:]
	}
	if out == nil || len(parts) < 2 || len(bytes.TrimSpace(header)) == 0 || settings.Get().Workers == 1 {
		return whole(text, out)
	}
	rows := make(S, room)
	var good atomic.Int64
	pool.Each(len(parts), func(i int) {
		defer func() { _ = recover() }()
		var some S
		if p := &parts[i]; whole(slices.Concat(header, p.text), &some) == nil {
			p.filled = copy(rows[p.at:], some)
			good.Add(1)
		}
	})
	if int(good.Load()) < len(parts) {
		return whole(text, out)
	}
	n := 0
	for _, p := range parts {
		n += copy(rows[n:], rows[p.at:p.at+p.filled])
	}
	*out = rows[:n:n]
	return nil
}

// recordEnd returns the first place after least at which a line ends outside quotes, or else the end of the text.
func recordEnd(text []byte, least int) int {
	quotes := 0
	for from, at := 0, min(least, len(text)); ; from = at {
		i := bytes.IndexByte(text[at:], '\n')
		if i < 0 {
			return len(text)
		}
		at += i + 1
		if quotes += bytes.Count(text[from:at], []byte(`"`)); quotes%2 == 0 {
			return at
		}
	}
}
