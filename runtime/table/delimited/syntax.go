package delimited

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A syntax says how one file's text divides into cells. Its methods go byte by
// byte, and define what the vector path must give.
type syntax struct {
	delimiter byte
	quote     byte // zero if there is none
	backslash bool
	trim      bool
	comment   []string
	special   [256]bool // the bytes that may end an unquoted cell, or escape one that would
}

func (f *Format) syntax(delimiter byte) *syntax {
	s := &syntax{delimiter: delimiter, quote: (f.Quote + `"`)[0], backslash: f.Backslash, trim: !f.NoTrim, comment: f.Comment}
	if f.NoQuote {
		s.quote = 0
	}
	s.special['\n'], s.special['\r'], s.special['\t'], s.special['\\'] = true, true, delimiter == ' ', s.backslash
	s.special[delimiter] = true
	return s
}

func (s *syntax) dialect() *part.Dialect {
	d := &part.Dialect{Trim: s.trim, Quote: s.quote, Unquote: s.unquote}
	if s.backslash {
		d.Unescape = func(cell string) string { return s.unescape(cell, false) }
	}
	return d
}

// unescape drops each backslash that keeps the next character from having its
// usual effect. Others stay, so that \N and C:\new are not changed. Files with no
// quotes at all come from databases, which also write \n, \r and \t.
func (s *syntax) unescape(text string, quoted bool) string {
	if strings.IndexByte(text, '\\') < 0 && !(quoted && strings.IndexByte(text, s.quote) >= 0) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if quoted && c == s.quote {
			i++
		} else if c == '\\' && i+1 < len(text) {
			if next := text[i+1]; next == c || next == '"' || next == '\'' || next == s.quote || s.isDelimiter(next) || isLineEnd(next) {
				c, i = next, i+1
			} else if at := strings.IndexByte("nrt", next); at >= 0 && s.quote == 0 {
				c, i = "\n\r\t"[at], i+1
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// unescaped returns the fault of a record that seems to have backslash escapes.
func unescaped(line int, symptom string) error {
	return &part.Fault{Line: line, Key: "escape", Value: "backslash", Message: symptom + "; if that is an escape, add escape: backslash"}
}

func (s *syntax) unquote(cell string) string {
	inner := cell[1 : len(cell)-1]
	if s.backslash {
		return s.unescape(inner, true)
	}
	if strings.IndexByte(inner, s.quote) < 0 {
		return inner
	}
	quote := cell[:1]
	return strings.ReplaceAll(inner, quote+quote, quote)
}

// text returns what a cell of a header says.
func (s *syntax) text(cell []byte) string {
	text := string(cell)
	if s.quote != 0 && text != "" && text[0] == s.quote {
		text = s.unquote(text)
	} else if s.backslash {
		text = s.unescape(text, false)
	}
	return strings.TrimSpace(text)
}

// isSpace reports whether c is padding.
func (s *syntax) isSpace(c byte) bool { return c == ' ' || c == '\t' && s.delimiter != '\t' }

// isDelimiter reports whether c ends a cell, other than by ending the line.
func (s *syntax) isDelimiter(c byte) bool { return c == s.delimiter || c == '\t' && s.delimiter == ' ' }

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func (s *syntax) skipSpaces(data []byte, at int) int {
	for at < len(data) && s.isSpace(data[at]) {
		at++
	}
	return at
}

// record appends the cells of the record at t.At, and moves t past it. A
// comment has no cells. A quoted cell keeps its quotes, but no space around them.
func (s *syntax) record(t *part.Text, cells []part.Cell) ([]part.Cell, error) {
	data, final := t.Record()
	if part.IsComment(data[t.At:], s.comment) {
		_, _, err := t.NextLine()
		return cells, err
	}
	at, lines := t.At, 0
	for {
		// Rows too long for the vector path come here, so plain cells get a loop of their own.
		for s.delimiter != ' ' && at < len(data) && data[at] > ' ' && data[at] != s.quote {
			end := at
			for end < len(data) && !s.special[data[end]] {
				end++
			}
			if end == len(data) || data[end] != s.delimiter {
				break
			}
			cells, at = append(cells, part.Cell{From: uint32(at), To: uint32(end)}), end+1
		}
		from, start := at, s.skipSpaces(data, at)
		if s.delimiter == ' ' {
			if from, at = start, start; at == len(data) || isLineEnd(data[at]) {
				break
			}
		}
		if s.quote != 0 && start < len(data) && data[start] == s.quote {
			end := s.closing(data, start)
			if end < 0 && final {
				return nil, s.misquoted(t.Line+lines, data[start:], fmt.Sprintf("the quote that opens cell %d is never closed", len(cells)+1), "close it")
			} else if end < 0 {
				return nil, t.Unfinished()
			}
			opened := lines
			lines += part.CountLines(data[start:end])
			cells = append(cells, part.Cell{From: uint32(start), To: uint32(end)})
			if at = end; s.delimiter != ' ' {
				at = s.skipSpaces(data, at)
			}
			if at < len(data) && !s.isDelimiter(data[at]) && !isLineEnd(data[at]) {
				return nil, s.misquoted(t.Line+opened, data[start:end], fmt.Sprintf("cell %d goes on after its closing quote", len(cells)), "double each quote inside it")
			}
		} else {
			for {
				for at < len(data) && !s.special[data[at]] {
					at++
				}
				if at == len(data) || !s.backslash || data[at] != '\\' {
					break
				}
				if at++; at < len(data) && isLineEnd(data[at]) {
					at, _ = part.PastLineEnd(data, at, true)
					lines++
				} else if at < len(data) {
					at++
				}
			}
			cells = append(cells, part.Cell{From: uint32(from), To: uint32(at)})
		}
		if at == len(data) || isLineEnd(data[at]) {
			break
		}
		at++
	}
	next, ok := part.PastLineEnd(data, at, final)
	if !ok {
		return nil, t.Unfinished()
	}
	t.At, t.Line = next, t.Line+lines+1
	return cells, nil
}

// misquoted returns the fault of a quoted cell that does not end as it should.
func (s *syntax) misquoted(line int, cell []byte, symptom, remedy string) error {
	if !s.backslash && bytes.Contains(cell[:part.LineLength(cell)], []byte{'\\', s.quote}) {
		return unescaped(line, symptom+", and has a backslash before a quote")
	}
	return &part.Fault{Line: line, Key: "quote", Value: "none", Message: symptom + "; " + remedy + ", or add quote: none if quotes are ordinary characters"}
}

// closing returns the place after the quoted cell that opens at data[open], or
// -1 if the data ends first.
func (s *syntax) closing(data []byte, open int) int {
	for at := open + 1; ; at++ {
		i := bytes.IndexByte(data[at:], s.quote)
		if i < 0 {
			return -1
		}
		if s.backslash && (i-len(bytes.TrimRight(data[at:at+i], `\`)))%2 == 1 {
			at += i // An odd number of backslashes escapes the quote.
			continue
		}
		if at += i + 1; at == len(data) || data[at] != s.quote {
			return at
		}
	}
}

// whole returns the length of the whole records that start data. It goes from
// quote to quote, since only a line end inside quotes ends no record.
func (s *syntax) whole(data []byte) int {
	if s.backslash && bytes.IndexByte(data, '\\') >= 0 {
		t := &part.Text{Data: data, Max: len(data)}
		for cells, err := []part.Cell(nil), error(nil); err == nil && t.At < len(data); {
			cells, err = s.record(t, cells[:0])
		}
		return t.At
	}
	record := 0 // the start of the record that at is in
	for at := 0; ; {
		quote := len(data)
		if i := bytes.IndexByte(data[at:], s.quote); i >= 0 && s.quote != 0 {
			quote = at + i
		}
		// With the quote in view, a CR just before it is known to end a line.
		if n := part.WholeLines(data[at:min(quote+1, len(data))]); n > 0 {
			record = at + n
		}
		if quote == len(data) {
			return record
		}
		before := quote
		for before > at && s.isSpace(data[before-1]) && s.delimiter != ' ' {
			before--
		}
		opens := before == record || s.isDelimiter(data[before-1])
		if at = quote + 1; opens && !part.IsComment(data[record:], s.comment) {
			if at = s.closing(data, quote); at < 0 {
				return record
			}
		}
	}
}
