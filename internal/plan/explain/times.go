package explain

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
)

const (
	mostPlaces = 8
	leastShare = 0.01 // of the run, for a place to be listed
)

var coreCounts = []float64{2, 16, 64}

// A spot is a loop or a line at which one thread worked alone.
type spot struct {
	place, what string
	seconds     float64
	lines       map[string]float64 // the time of each line that was seen running
}

// Times ranks the places at which one thread worked alone in a run, and estimates the speed-up on more cores. That is
// against the serial script if its time is given, with the whole time of the run; otherwise against the same program on one core.
func (e *Explanation) Times(p *Profile, serial, whole float64) string {
	spots, alone := e.spots(p), 0.0
	for _, s := range spots {
		alone += s.seconds
	}
	workers := 0
	for _, rank := range p.Ranks {
		workers += rank.Workers
	}
	workers, whole = max(workers, 1), max(whole, p.Seconds, alone, 1e-9)
	// By Amdahl's law: all the rest is taken to keep every worker busy. Starting and ending the process do not.
	shared := max(p.Seconds-alone, 0)
	fixed, work := whole-shared, shared*float64(workers)
	against := "the script"
	if serial == 0 {
		serial, against = fixed+work, "one core"
	}
	speedUps := func(freed float64) (columns string) {
		for _, n := range coreCounts {
			columns += fmt.Sprintf(" %6.1fx", serial/(fixed-freed+(work+freed)/n))
		}
		return columns
	}

	var b strings.Builder
	fmt.Fprintf(&b, "One thread worked alone for %.2f s of %.2f s. The table estimates the speed-up over %s on more cores,\n", alone, whole, against)
	fmt.Fprint(&b, "as the program is, and if each place alone were made parallel.\n\n seconds  share")
	for _, n := range coreCounts {
		fmt.Fprintf(&b, " %7.0f", n)
	}
	fmt.Fprintf(&b, "  cores\n%15s%s  as it is\n", "", speedUps(0))
	for _, s := range spots[:min(len(spots), mostPlaces)] {
		if s.seconds >= leastShare*whole {
			fmt.Fprintf(&b, "%8.2f %5.0f%%%s  %s: %s\n", s.seconds, 100*s.seconds/whole, speedUps(s.seconds), s.place, s.what+s.hottest())
		}
	}
	if p.OneThread == nil {
		fmt.Fprint(&b, "\nThese statistics are from an older program, which did not time what it does outside parallel loops.\n")
	} else if workers == 1 {
		fmt.Fprint(&b, "\nThe run had one worker, so sorts and the like are counted as one thread's even where more would share them.\n")
	}
	return b.String()
}

// hottest names the line that has most of a loop's time, if one has.
func (s *spot) hottest() string {
	for line, seconds := range s.lines {
		if seconds > s.seconds/2 && line != s.place {
			return "; mostly at " + line
		}
	}
	return ""
}

// spots gathers a profile's places by loop or line, the longest first.
func (e *Explanation) spots(p *Profile) []*spot {
	places := p.OneThread
	if places == nil {
		for _, s := range p.Stages {
			places = append(places, oneThread{Stage: s.Name, Seconds: s.OrderedSeconds})
		}
	}
	var spots []*spot
	for _, at := range places {
		// Generated files have lines too. Their time belongs to the line that called them.
		lines := slices.DeleteFunc(slices.Clone(at.Lines), func(line string) bool { return e.textAt(line) == "" })
		next := e.spotOf(at.Stage, lines)
		i := slices.IndexFunc(spots, func(s *spot) bool { return s.place == next.place })
		if i < 0 {
			i, spots, next.lines = len(spots), append(spots, next), map[string]float64{}
		}
		if spots[i].seconds += at.Seconds; len(lines) > 0 {
			spots[i].lines[lines[0]] += at.Seconds
		}
	}
	slices.SortStableFunc(spots, func(a, b *spot) int { return cmp.Compare(b.seconds, a.seconds) })
	return spots
}

// spotOf returns the innermost loop that holds a stage or one of the lines, or else the first line.
func (e *Explanation) spotOf(stage string, lines []string) *spot {
	for _, line := range append(lines, stage) {
		if l := e.loopAround(parseLine(line)); l != nil {
			return &spot{place: fmt.Sprint(l.Pos.Filename, ":", l.Pos.Line), what: whyAlone(l)}
		}
	}
	if stage != "" {
		return &spot{place: stage, what: "putting its rows in order"}
	} else if len(lines) == 0 {
		return &spot{place: "elsewhere", what: "generated code"}
	}
	s := &spot{place: lines[0], what: e.textAt(lines[0])}
	if i := slices.IndexFunc(e.plan.Notes, func(n plan.Note) bool { return fmt.Sprint(n.Pos.Filename, ":", n.Pos.Line) == s.place }); i >= 0 {
		s.what = e.plan.Notes[i].Text
	}
	return s
}

func whyAlone(l *plan.Loop) string {
	if l.Mode == plan.Serial {
		return l.Lines()[0]
	} else if i := slices.IndexFunc(l.Pieces, func(p plan.Piece) bool { return p.Mode == plan.Ordered }); i >= 0 {
		return "loop is parallel, but for what is " + l.Pieces[i].Summary()
	}
	return "loop is parallel, but for merging its results, any dominant key, and the rows that run as written"
}

func (e *Explanation) loopAround(at token.Position) (innermost *plan.Loop) {
	for _, l := range e.plan.Loops { // They are in source order.
		if l.Pos.Filename == at.Filename && l.Pos.Line <= at.Line && at.Line <= l.End.Line {
			innermost = l
		}
	}
	return innermost
}

// textAt returns the start of a line of the user's, given as file:line, or "" if there is none.
func (e *Explanation) textAt(line string) string {
	const most = 60
	at := parseLine(line)
	for _, f := range e.sources {
		if f.name == at.Filename && 1 <= at.Line && at.Line <= len(f.lines) {
			text := []rune(strings.TrimSpace(f.lines[at.Line-1]))
			if len(text) > most {
				return string(text[:most]) + "..."
			}
			return string(text)
		}
	}
	return ""
}

func parseLine(text string) token.Position {
	colon := strings.LastIndexByte(text, ':')
	line, _ := strconv.Atoi(text[colon+1:]) // No file has a line 0.
	return token.Position{Filename: text[:max(colon, 0)], Line: line}
}
