package wire

import (
	"io"
	"slices"
	"strconv"
)

// sentinels are the variables whose errors travel, by name: each rank has its own.
var sentinels = []*error{&io.EOF, &io.ErrUnexpectedEOF, &strconv.ErrRange, &strconv.ErrSyntax}

// AddSentinel adds a variable that never changes. Every rank must first add the
// same ones, in the same order, before it codes anything.
func AddSentinel(variable *error) {
	if !slices.Contains(sentinels, variable) {
		sentinels = append(sentinels, variable)
	}
}

func (w *Writer) sentinel(err error) {
	i := slices.IndexFunc(sentinels, func(variable *error) bool { return *variable == err })
	if i < 0 && err != nil {
		Refuse("an error of type %T cannot be copied", err)
	}
	w.Int(i)
}

func (r *Reader) sentinel() error {
	if i := r.Int(); i >= 0 {
		return *sentinels[i]
	}
	return nil
}
