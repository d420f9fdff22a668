// Package structs has gocsv or csvutil decode records on every core. It takes the library's own function and what the
// script gives that, and gives the same rows and error. It imports neither library.
//
// Each batch of records goes to the library with the header, as if it were a file of its own. The compiler has proved that
// the rows' own methods for decoding touch only their row, and end. This file has the functions of gocsv.
package structs

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A Decoder is the library's UnmarshalCSV, whose R is an interface with the methods Read and ReadAll of csv.Reader.
type Decoder[R any] = func(in R, out any) error

// Unmarshal is the library's Unmarshal and UnmarshalFile.
func Unmarshal[R any, S ~[]T, T any](decode Decoder[R], in io.Reader, out *S) error {
	return UnmarshalCSV(decode, csv.NewReader(in), out)
}

// UnmarshalBytes is the library's.
func UnmarshalBytes[R any, S ~[]T, T any](decode Decoder[R], in []byte, out *S) error {
	return Unmarshal(decode, bytes.NewReader(in), out)
}

// UnmarshalString is the library's.
func UnmarshalString[R any, S ~[]T, T any](decode Decoder[R], in string, out *S) error {
	return Unmarshal(decode, strings.NewReader(in), out)
}

// UnmarshalCSV is the library's.
func UnmarshalCSV[R any, S ~[]T, T any](decode Decoder[R], in *csv.Reader, out *S) error {
	if in == nil || in.ReuseRecord || out == nil || len(*out) > 0 || settings.Get().Workers == 1 {
		return decode(any(in).(R), out)
	}
	p := newPipeline[R, T](decode, in)
	var done []*batch[T]
	rows, failed := 0, false
	for b := p.next(); b != nil; b = p.next() {
		done, rows = append(done, b), rows+len(b.records)
		failed = failed || !b.ok
		p.idle = failed // The rest is only read, as the library reads all before it decodes any.
	}
	if p.err != io.EOF {
		return p.err
	}
	if failed || rows == 0 {
		all := given{p.header}[:min(len(p.header), 1)]
		for _, b := range done {
			all = append(all, b.records...)
		}
		return decode(any(all).(R), out)
	}
	whole := make(S, 0, rows)
	for i, b := range done {
		whole, done[i] = append(whole, b.rows...), nil
	}
	*out = whole
	return nil
}

// UnmarshalToCallback is the library's, which is given as whole, for a function with no result.
func UnmarshalToCallback[R, T any](decode Decoder[R], whole func(io.Reader, any) error, in io.Reader, f func(T)) error {
	if f == nil || !mayBatch(in) {
		return whole(in, f)
	}
	return each(decode, in, func(row T) error { f(row); return nil })
}

// UnmarshalUntilError is UnmarshalToCallback for a function that returns an error.
func UnmarshalUntilError[R, T any](decode Decoder[R], whole func(io.Reader, any) error, in io.Reader, f func(T) error) error {
	if f == nil || !mayBatch(in) {
		return whole(in, f)
	}
	return each(decode, in, f)
}

// mayBatch reports whether all of the input is there already, so that no row waits for a later one.
func mayBatch(in io.Reader) bool {
	under, _ := input.Beneath(in)
	size, ok := input.Remaining(under)
	return ok && size >= 0
}

func each[R, T any](decode Decoder[R], in io.Reader, f func(T) error) error {
	p := newPipeline[R, T](decode, csv.NewReader(in))
	if p.header == nil {
		return p.err
	} else if _, err := p.decodeAside(nil); err != nil {
		return err
	}
	line := 0
	for b := p.next(); b != nil; b = p.next() {
		for i := range b.records {
			rows := b.rows[min(i, len(b.rows)):]
			if !b.ok {
				var err error
				if rows, err = p.decodeAside(b.records[i : i+1]); err != nil {
					if at, ok := err.(*csv.ParseError); ok {
						at.Line += line
					}
					return err
				}
			}
			if err := f(rows[0]); err != nil {
				return err
			}
			line++
		}
	}
	if p.err == io.EOF {
		return nil
	}
	return p.err
}
