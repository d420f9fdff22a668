// Package jsonl reads JSON Lines: one object on each line.
//
// A key is a column, and null or an absent key is a missing value. A value in
// a nested object is the column named by its path, such as user.id. An array or
// object that is itself asked for gives its JSON text.
package jsonl

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Format describes JSON Lines.
type Format struct {
	Skip     int // lines above the first row
	Comment  []string
	Encoding string
}

// namingRows is how many rows are searched for names, where those must be
// known before reading.
const namingRows = 1000

// Open prepares to read the file. It is for package table.
func (f *Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	if err := file.Decode(f.Encoding); err != nil {
		return nil, err
	}
	table := &part.Table{Index: make([]int, len(want.Columns))}
	var err error
	table.Lines, err = file.Survey(want.MaxRecord, func(t *part.Text) error {
		if err := t.SkipLines(f.Skip); err != nil || !want.Partial && len(want.Columns) > 0 {
			return err
		}
		table.Names, err = f.names(*t)
		return err
	})
	if err != nil {
		return nil, err
	}
	if want.Partial {
		if table.Index, err = part.NewNames(table.Names).Match(want); err != nil {
			return nil, err
		}
	}
	folded := make([]string, len(want.Columns))
	for i, name := range want.Columns {
		folded[i] = part.Fold(name)
	}
	records := &part.Records{
		Cutter:  func() part.Cutter { return &cutter{Format: f, names: want.Columns, folded: folded} },
		Whole:   part.WholeLines,
		Dialect: &part.Dialect{Quote: '"', Unquote: unquote, Typed: true},
	}
	table.Parts = records.Divide(file, want)
	return table, nil
}

// names lists the paths of the values in the first rows.
func (f *Format) names(t part.Text) ([]string, error) {
	c := &cutter{Format: f, naming: true}
	for b := part.NewBatch(0, namingRows); !t.Ended() && !b.Full() && t.At < 16<<20; {
		t.Stop = t.At + 1
		if err := c.Cut(&t, b); err != nil {
			return nil, err
		}
	}
	var names []string
	for _, k := range c.order {
		if k.inner == nil || len(k.inner.keys) == 0 {
			names = append(names, k.path)
		}
	}
	return names, nil
}

func (f *Format) isRow(line []byte) bool {
	return len(bytes.TrimLeft(line, " \t")) > 0 && !part.IsComment(line, f.Comment)
}

// unquote takes a string that the cutter has found well formed.
func unquote(quoted string) string {
	text := quoted[1 : len(quoted)-1]
	// Left as it is, text in another encoding gets an error that says so.
	if !strings.Contains(text, `\`) || strings.ToValidUTF8(text, "") != text {
		return text
	}
	_ = json.Unmarshal([]byte(quoted), &text) // It is well formed.
	return text
}
