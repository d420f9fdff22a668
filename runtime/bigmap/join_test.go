package bigmap

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// A listed cursor goes over a file of keys, each of which takes so many bytes. An empty key panics.
type listed struct {
	keys    []string
	at, end int
	misread bool // Reread finds other rows than prepare does
}

const listedRow = 64

func (l *listed) Next() bool    { l.at++; return l.at < l.end }
func (l *listed) Near() int     { return l.end - l.at }
func (l *listed) Skip(rows int) { l.at += rows }

func (l *listed) Offset() (at, size int64) {
	return int64(l.at * listedRow), int64(len(l.keys) * listedRow)
}

func (l *listed) Reread(from, to int64, visit func(*listed)) {
	if l.misread {
		from, to = from/2, to/2
	}
	visit(&listed{keys: l.keys, at: int(from+listedRow-1)/listedRow - 1, end: min(int(to+listedRow-1)/listedRow, len(l.keys))})
}

func TestAJoinAnswersAheadOfTime(t *testing.T) {
	for _, misread := range []bool{false, true} {
		x := postponing(t, 1, strconv.Itoa, func(n int) string { return strings.Repeat("v", n*n*130) })
		t.Cleanup(settings.Override(func(s *settings.Settings) { s.Workers = 3 }))
		keys, r := make([]string, 1500), rand.New(rand.NewPCG(1, 2))
		for i := range keys {
			keys[i] = []string{strconv.Itoa(r.IntN(900)), "7"}[r.IntN(2)]
		}
		keys[100] = ""
		var j Join
		// The second round meets the answers of the first, which are out of date.
		for round := range 2 {
			x.fill(2000)
			Of(x.m).Set(strconv.Itoa(round), "opens a group")
			x.model[strconv.Itoa(round)] = "opens a group"
			for first := 0; first < len(keys); first += 100 {
				rows := &listed{keys: keys, at: first - 1, end: first + 100, misread: misread}
				p := NewProbe(&j, x.m, rows, func(rows *listed) func() string {
					return func() string { return rows.keys[rows.at][:1] + rows.keys[rows.at][1:] }
				})
				for rows.Next() {
					p.Ahead()
					got, ok := p.Lookup(keys[rows.at])
					x.check(keys[rows.at], got, ok)
				}
			}
		}
		alone, opened := int64(0), 0
		for _, c := range Of(x.m).table().cursors {
			for n := range c.overflow.groups {
				if g := &c.overflow.groups[n]; g.open.Load() != nil {
					opened++
				} else if s := g.sealed.Load(); s != nil {
					alone += s.reads.Load()
				}
			}
		}
		// The key that panics is read alone in each round, and both reads count if its group has gained no rows between them.
		if misread != (alone > 2) || !misread && opened > 2 {
			t.Errorf("misread is %v: %d keys were read alone, and %d groups are open", misread, alone, opened)
		}
	}
}
