package explain

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// A sourceLine is a line of the script, with the notes that go above it.
type sourceLine struct {
	Number   int
	Text, At string
	Notes    []*note
	Parallel bool // it is in a loop that runs in parallel
}

func (e *Explanation) annotated(file *sourceFile) []sourceLine {
	var lines []sourceLine
	for i, text := range file.lines {
		lines = append(lines, sourceLine{Number: i + 1, Text: text, At: fmt.Sprint(file.name, ":", i+1)})
	}
	for _, n := range e.notes {
		if n.file != file {
			continue
		}
		lines[n.line-1].Notes = append(lines[n.line-1].Notes, n)
		for i := n.line; n.Parallel && i <= min(n.endLine, len(lines)); i++ {
			lines[i-1].Parallel = true
		}
	}
	return lines
}

// Listing writes the script with each note above the line that it is about.
func (e *Explanation) Listing(out io.Writer) error {
	w := bufio.NewWriter(out)
	write := func(n *note, indent string) {
		fmt.Fprintf(w, "     > %s%s: %s\n", indent, n.Place, n.Title)
		for _, detail := range n.Details {
			fmt.Fprintf(w, "     > %s  %s\n", indent, detail)
		}
	}
	for _, file := range e.files {
		fmt.Fprintf(w, "%s\n\n", file.title)
		for _, line := range e.annotated(file) {
			text := strings.ReplaceAll(line.Text, "\t", "    ")
			for _, n := range line.Notes {
				write(n, text[:len(text)-len(strings.TrimLeft(text, " "))])
			}
			margin := ' '
			if line.Parallel {
				margin = '|'
			}
			fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("%4d %c %s", line.Number, margin, text), " "))
		}
		fmt.Fprintln(w)
	}
	for _, n := range e.notes {
		if n.file == nil { // the script's own line directives can name any file
			write(n, "")
		}
	}
	fmt.Fprintln(w, e.summary())
	return w.Flush()
}
