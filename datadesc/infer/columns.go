package infer

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// This file adds one column of a block to a shape. Nearly all the time that
// drafting takes is spent in its loops.

// view returns data as a string, which must not be kept.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// isUTF8 checks the cells of a block of text. One pass over the rows is quicker
// than one for each cell, but may also meet comments.
func isUTF8(columns []*table.Column, rows int) bool {
	var text []byte
	from, to := uint32(math.MaxUint32), uint32(0)
	for _, c := range columns {
		if !c.Dialect.Typed || c.Dialect.Items != nil { // It is not absent.
			text, from, to = c.Data, min(from, c.Cells[0].From), max(to, c.Cells[rows-1].To)
		}
	}
	if text == nil || utf8.Valid(text[from:to]) {
		return true
	}
	for _, c := range columns {
		for _, cell := range c.Cells[:rows] {
			if !utf8.Valid(c.Data[cell.From:cell.To]) {
				return false
			}
		}
	}
	return true
}

// addRows takes rows of JSON, and reports whether they are well formed.
func (s *shape) addRows(c *table.Column, rows int, tracked func(name string) bool) bool {
	data := view(c.Data)
	// The first row shows which keys there are to track.
	probe := newShape(nil)
	probe.addJSON(data[:c.Cells[0].To], int(c.Cells[0].From), 0)
	for _, m := range probe.members {
		s.member(m.name).tracked = tracked(m.name)
	}
	for _, cell := range c.Cells[:rows] {
		text := data[:cell.To]
		if end, ok := s.addJSON(text, int(cell.From), 0); !ok || syntax.Space(text, end) < len(text) {
			return false
		}
	}
	return true
}

// addColumn takes a column of delimited text or Parquet.
func (s *shape) addColumn(c *table.Column, rows int) {
	data := view(c.Data)
	switch {
	case c.Storage != table.CellStorage:
		s.addTyped(c, rows)
	case s.declared == nil:
		s.addCells(c, rows)
	case c.Dialect.Nulls:
		for row, cell := range c.Cells[:rows] {
			if s.count++; c.Null[row] {
				s.null = true
			} else {
				s.addText(data[cell.From:cell.To])
			}
		}
	default: // Decimals and nested values are JSON.
		for _, cell := range c.Cells[:rows] {
			if cell.From == cell.To {
				s.count, s.null = s.count+1, true
			} else {
				s.addJSON(data[:cell.To], int(cell.From), 0)
			}
		}
	}
}

func (s *shape) addTyped(c *table.Column, rows int) {
	s.count, s.null, s.digits = s.count+rows, s.null || slices.Contains(c.Null[:rows], true), true
	switch c.Storage {
	case table.IntStorage:
		least, most := slices.Min(c.Ints[:rows]), slices.Max(c.Ints[:rows])
		s.addInt(least)
		if s.addInt(most); least < 0 {
			s.signs |= minus
		}
		for row := 0; s.tracked && row < rows; row++ {
			if row == 0 || c.Ints[row] != c.Ints[row-1] {
				s.track(strconv.FormatInt(c.Ints[row], 10))
			}
		}
	case table.UintStorage:
		if most := slices.Max(c.Uints[:rows]); most > math.MaxInt64 {
			s.signs |= long | unsigned
		} else {
			s.addInt(int64(most))
		}
	case table.FloatStorage:
		if slices.ContainsFunc(c.Floats[:rows], math.IsNaN) {
			s.signs |= nan
		}
	}
}

// These mark the first and last bytes with which a cell of text may still
// show something: padding, quotes, comments, and words for a missing value.
var tellingFirst, tellingLast = func() (first, last [256]bool) {
	for _, c := range []byte(" \t\"#/") {
		first[c] = true
	}
	last[' '], last['\t'] = true, true
	return first, last
}()

// addCells takes cells of delimited text. Once a column has shown what it is,
// most of its cells can add nothing but their count, and are passed over.
func (s *shape) addCells(c *table.Column, rows int) {
	data, cells := view(c.Data), c.Cells[:rows]
	s.count += rows
	previous, wasValue := "", false
	for row := 0; row < len(cells); row++ {
		switch usual := 0; {
		case s.tracked || !s.bare:
		case s.isText():
			for ; row < len(cells); row, usual = row+1, usual+1 {
				text := data[cells[row].From:cells[row].To]
				if text == "" {
					s.empty, usual = true, usual-1
				} else if tellingFirst[text[0]] || tellingLast[text[len(text)-1]] || startsWord[text[0]] && len(text) <= len("missing") {
					break
				}
			}
			s.values += usual
		case s.isNumber():
			for known := s.known(); row < len(cells); row, usual = row+1, usual+1 {
				from, to := int(cells[row].From), int(cells[row].To)
				if from == to {
					s.empty, usual = true, usual-1
				} else if to-from > 8 || from+8 > len(data) || !known.covers(binary.LittleEndian.Uint64(c.Data[from:]), to-from) {
					break
				}
			}
			s.values += usual
		}
		if row == len(cells) {
			return
		}
		text := data[cells[row].From:cells[row].To]
		if text != previous || text == "" {
			previous, wasValue = text, s.addCell(text, c)
		} else if wasValue {
			s.values++
		}
	}
}

// addCell reports whether the cell is a value.
func (s *shape) addCell(text string, c *table.Column) bool {
	if text == "" {
		s.empty = true
		return false
	}
	if size := len(text); text[0] <= ' ' || text[size-1] <= ' ' {
		text = strings.Trim(text, " \t")
		s.padded = s.padded || len(text) < size
	}
	d, values := c.Dialect, s.values
	quoted := d.Quote != 0 && text != "" && text[0] == d.Quote
	if quoted {
		text = d.Unquote(text)
	} else if d.Unescape != nil {
		text = d.Unescape(text)
	}
	if s.add(text); s.tracked {
		s.track(text)
	}
	if s.values > values {
		s.bare, s.quoted = s.bare || !quoted, s.quoted || quoted
	}
	return s.values > values
}
