package plan

import (
	"cmp"
	"fmt"
	"go/token"
	"strconv"
	"strings"
)

// Text returns the plan as a list: one entry for each source, variable, loop, note and specialised call.
func (p *Plan) Text() string {
	var b strings.Builder
	for _, s := range p.Sources {
		fmt.Fprintf(&b, "%s: %s\n", s.Pos, s.Summary())
	}
	for _, v := range p.Variables {
		fmt.Fprintf(&b, "%s: %s\n", v.Pos, v.Summary())
	}
	for _, l := range p.Loops {
		fmt.Fprintf(&b, "%s: %s\n", l.Pos, strings.Join(l.Lines(), "\n\t"))
	}
	for _, n := range p.Notes {
		fmt.Fprintf(&b, "%s: %s\n", n.Pos, n.Text)
	}
	for _, s := range p.Specialised {
		fmt.Fprintf(&b, "%s: %s\n", s.Pos, s.Summary())
	}
	return b.String()
}

// Summary describes the call in one line.
func (s Specialised) Summary() string { return s.Func + " is specialised for " + s.For }

// Summary describes the source in one line.
func (s Source) Summary() string {
	count := strconv.Itoa(len(s.Converted))
	if s.Columns > 0 {
		count += " of " + strconv.Itoa(s.Columns)
	}
	text := fmt.Sprintf("%s is read from %s files; %s columns are converted: %s", s.Name, s.Format, count, list(s.Converted))
	if s.Format == "" {
		text = s.Name + " is read by the script's own functions, a part at a time"
	} else if len(s.Converted) == 0 {
		text = fmt.Sprintf("%s is read from %s files", s.Name, s.Format)
	}
	if len(s.SplitBy) > 0 {
		text += "; the files are split by " + list(s.SplitBy)
	}
	return text
}

// Summary describes the variable in one line.
func (v Variable) Summary() string {
	text := v.Name + " stays in chunks"
	switch {
	case v.Partitioned:
		text = v.Name + " stays in partitions once it is large"
	case !v.Chunked:
		text = v.Name + " is held whole"
	case v.Key != "" && v.Shuffle:
		text = fmt.Sprintf("%s is split by %s, with one shuffle", v.Name, v.Key)
	case v.Key != "":
		text = fmt.Sprintf("%s is split by %s, with no shuffle", v.Name, v.Key)
	}
	if v.Detail != "" {
		text += ": " + v.Detail
	}
	return text
}

// Summary describes the piece in one line.
func (p Piece) Summary() string {
	line := fmt.Sprintf("%s: %s", p.Mode, cmp.Or(list(p.State), "the loop's course"))
	if p.Key != "" {
		line += ", split by " + p.Key
	}
	if p.Reason != "" {
		line += ", because " + p.Reason + at(p.Cause)
	}
	return line
}

// Lines describes the loop: a heading, then its details.
func (l *Loop) Lines() []string {
	if l.Mode == Serial {
		return append([]string{"loop stays serial: " + l.Reason + at(l.Cause)}, l.advice()...)
	}
	lines := []string{fmt.Sprintf("loop is parallel (%s) over %s", l.Mode, l.Source)}
	var declines []string
	if columns := l.ColumnNames(); columns != nil {
		lines = append(lines, "columns "+list(columns))
	}
	for _, p := range l.Pieces {
		if lines = append(lines, p.Summary()); p.Mode == Ordered {
			lines = append(lines, l.advice()...)
		}
	}
	for _, pos := range l.Declines {
		declines = append(declines, fmt.Sprintf("%s:%d", pos.Filename, pos.Line))
	}
	if declines != nil {
		lines = append(lines, "the script's own loop runs the rows that reach "+list(declines))
	}
	for _, guard := range l.Guards {
		lines = append(lines, "runs as written "+guard)
	}
	return append(lines, l.Notes...)
}

// ColumnNames returns the number of each column, or its expression if that is not known.
func (l *Loop) ColumnNames() (names []string) {
	for _, c := range l.Columns {
		if c.Index < 0 {
			names = append(names, c.Expr)
		} else {
			names = append(names, strconv.Itoa(c.Index))
		}
	}
	return names
}

func (l *Loop) advice() (lines []string) {
	for _, o := range l.Also {
		lines = append(lines, "also: "+o.Reason+at(o.Cause))
	}
	if l.Remedy != "" {
		lines = append(lines, "to change that: "+l.Remedy)
	}
	return lines
}

// RemedyOf words some fixes so that they can be pasted.
func RemedyOf(fixes []Fix) string {
	var steps, pure []string
	for _, fix := range fixes {
		if fix.Pure != "" {
			pure = append(pure, fix.Pure)
		} else {
			steps = append(steps, fmt.Sprintf("write `bytes.Clone(%s)` at %s", fix.Clone, fix.At))
		}
	}
	if pure != nil {
		steps = append(steps, fmt.Sprintf("add `-pure %s`, if each call always ends, has no effect, and depends only on its arguments", strings.Join(pure, ",")))
	}
	return strings.Join(steps, "; and ")
}

func at(pos token.Position) string {
	if !pos.IsValid() {
		return ""
	}
	return fmt.Sprintf(" (%s)", pos)
}

func list(words []string) string {
	if n := len(words); n > 1 {
		return strings.Join(words[:n-1], ", ") + " and " + words[n-1]
	}
	return strings.Join(words, "")
}
