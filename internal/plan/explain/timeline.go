package explain

import (
	"cmp"
	"fmt"
	"slices"
)

// A lane is one worker's row of the timeline.
type lane struct {
	Name string
	Bars []bar
}

// A bar is a stretch of one kind of work. Its place is in percent of the run.
type bar struct {
	Stage, Kind string
	Left, Width float64
}

// lanes joins like spans whose gap would be too small to see, which keeps the page small.
func (p *Profile) lanes() []lane {
	const unseen = 0.03 // percent
	var lanes []lane
	for _, rank := range p.Ranks {
		spans := slices.SortedFunc(slices.Values(rank.Timeline), func(a, b span) int {
			return cmp.Or(cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Start, b.Start))
		})
		for i, s := range spans {
			if i == 0 || s.Worker != spans[i-1].Worker {
				lanes = append(lanes, lane{Name: fmt.Sprint("worker ", s.Worker)})
			}
			l := &lanes[len(lanes)-1]
			scale := 100 / max(p.Seconds, 1e-9)
			next := bar{s.Stage, s.Kind, s.Start * scale, max((s.End-s.Start)*scale, unseen)}
			if n := len(l.Bars) - 1; n >= 0 && l.Bars[n].Stage == s.Stage && l.Bars[n].Kind == s.Kind && next.Left < l.Bars[n].Left+l.Bars[n].Width+unseen {
				l.Bars[n].Width = max(l.Bars[n].Width, s.End*scale-l.Bars[n].Left)
			} else {
				l.Bars = append(l.Bars, next)
			}
		}
	}
	return lanes
}
