package table

import (
	"fmt"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// totalsLabel returns the start of a row of delimited text, up to and including
// the first delimiter, if that is how spreadsheets label their totals.
func (b *Block) totalsLabel(row int) string {
	if b.input.Delimiter == "" {
		return ""
	}
	for field, origin := range b.input.origins {
		if origin.place != inFile {
			continue
		}
		c := &b.columns[field]
		text := c.view()
		line := text[strings.LastIndexAny(text[:c.Cells[row].From], "\r\n")+1:]
		end := strings.IndexAny(line, b.input.Delimiter+"\r\n")
		if end < 0 || line[end:end+1] != b.input.Delimiter || end > len(`"Grand totals:" `) {
			break
		}
		switch Fold(line[:end]) {
		case "total", "totals", "grandtotal", "grandtotals":
			return strings.Clone(line[:end+1])
		}
		break
	}
	return ""
}

// An ending is what is known of the last row so far.
type ending struct {
	known bool   // there has been a row
	label string // if it looks like a row of totals
	line  int
}

// checkEnding refuses a file whose last row would count every other a second time.
func (in *input) checkEnding() error {
	if !in.RefuseTotals {
		return nil
	}
	return in.ending.check(in.path)
}

func (e ending) check(path string) error {
	if e.label == "" {
		return nil
	}
	return locate(path, 0, &part.Fault{Line: e.line, Key: "comment", Value: e.label,
		Message: fmt.Sprintf("the last row looks like a row of totals; add comment: %q to skip it, or comment: [] to keep it", e.label)})
}
