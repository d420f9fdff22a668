package oracle

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
)

const wantMark = "// want "

// A Want is what the plan must say of one line of a script.
type Want struct {
	File string // base name
	Line int
	// Modes has an item for each loop that starts on the line, as modeOf spells it. If it is empty, they must be serial.
	Modes    []string
	Patterns []*regexp.Regexp
}

var modeWord = regexp.MustCompile(`^(serial|(ordered|keyed|reduce)(\+(keyed|reduce))*)( |$)`)

// parseWant reads what follows wantMark.
func parseWant(text string) (w Want, err error) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if mode := modeWord.FindString(text); mode != "" {
			w.Modes, text = append(w.Modes, strings.TrimSpace(mode)), text[len(mode):]
			continue
		}
		quoted, err := strconv.QuotedPrefix(text)
		if err != nil {
			return w, fmt.Errorf("want takes modes, such as ordered+reduce, and quoted regular expressions; not %s", text)
		}
		unquoted, _ := strconv.Unquote(quoted)
		pattern, err := regexp.Compile(unquoted)
		if err != nil {
			return w, err
		}
		w.Patterns, text = append(w.Patterns, pattern), text[len(quoted):]
	}
	return w, nil
}

// modeOf names the modes of all of a loop's pieces. The loop's own mode, the most ordered of them,
// would not show that a keyed piece has become ordered beside one that already was.
func modeOf(l *plan.Loop) string {
	var modes []string
	for _, mode := range []plan.Mode{plan.Serial, plan.Ordered, plan.Keyed, plan.Reduce} {
		if l.Mode == mode || slices.ContainsFunc(l.Pieces, func(p plan.Piece) bool { return p.Mode == mode }) {
			modes = append(modes, string(mode))
		}
	}
	return strings.Join(modes, "+")
}

// modesAt returns the modes of the loops that start on a line.
func modesAt(pl *plan.Plan, file string, line int) []string {
	var modes []string
	for _, l := range pl.Loops {
		if l.Pos.Filename == file && l.Pos.Line == line {
			modes = append(modes, modeOf(l))
		}
	}
	return modes
}

// textAt returns the entries of the plan's text that are about a line.
func textAt(pl *plan.Plan, file string, line int) string {
	var said strings.Builder
	inside := false
	for text := range strings.Lines(pl.Text()) {
		if !strings.HasPrefix(text, "\t") {
			inside = strings.HasPrefix(text, fmt.Sprintf("%s:%d:", file, line))
		}
		if inside {
			said.WriteString(text)
		}
	}
	return said.String()
}

// CheckPlan returns all the ways in which a plan is not what the script wants.
func (s *Script) CheckPlan(pl *plan.Plan) error {
	var errs []error
	if len(s.Wants) == 0 {
		errs = append(errs, errors.New("the script asserts nothing about its plan; give a loop a // want comment"))
	}
	for _, w := range s.Wants {
		said := textAt(pl, w.File, w.Line)
		if got := modesAt(pl, w.File, w.Line); w.Modes != nil && !slices.Equal(got, w.Modes) {
			errs = append(errs, fmt.Errorf("%s:%d: the loop is %v, want %v:\n%s", w.File, w.Line, got, w.Modes, said))
			continue
		}
		for _, pattern := range w.Patterns {
			if !pattern.MatchString(said) {
				errs = append(errs, fmt.Errorf("%s:%d: the plan does not match %#q:\n%s", w.File, w.Line, pattern, said))
			}
		}
	}
	for _, l := range pl.Loops {
		if l.Mode != plan.Serial && !s.wantsMode(l.Pos) {
			errs = append(errs, fmt.Errorf("%s: the loop is parallel, but has no // want %s", l.Pos, modeOf(l)))
		}
	}
	return errors.Join(errs...)
}

func (s *Script) wantsMode(pos token.Position) bool {
	return slices.ContainsFunc(s.Wants, func(w Want) bool { return w.File == pos.Filename && w.Line == pos.Line && w.Modes != nil })
}

// withModes returns a file's source with the plan's modes in the wants of its parallel loops,
// and of the serial ones that have a want. The regular expressions stay.
func withModes(pl *plan.Plan, file, source string) string {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		modes := modesAt(pl, file, i+1)
		code, want, wanted := strings.Cut(line, " "+wantMark)
		if modes == nil || !wanted && !slices.ContainsFunc(modes, func(m string) bool { return m != string(plan.Serial) }) {
			continue
		}
		for modeWord.MatchString(want) {
			want = modeWord.ReplaceAllString(want, "")
		}
		lines[i] = strings.TrimRight(code+" "+wantMark+strings.Join(modes, " ")+" "+want, " ")
	}
	return strings.Join(lines, "\n")
}
