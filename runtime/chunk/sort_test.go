package chunk

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

func TestSort(t *testing.T) {
	type sale struct {
		id    int
		name  string
		price float64
		at    time.Time
	}
	compare := func(a, b sale) int { return cmp.Or(cmp.Compare(b.price, a.price), cmp.Compare(a.name, b.name)) }
	keys := func(by *sorts.Keys[sale]) {
		by.Float(sorts.Down, func(e *sale) float64 { return e.price })
		by.String(sorts.Up, func(e *sale) string { return e.name })
	}
	r, zones := rand.New(rand.NewPCG(1, 2)), []*time.Location{time.UTC, time.FixedZone("east", 3600)}
	for trial := range 48 {
		small, stable, spoilt, values := trial%4 != 0, trial%3 == 0, trial%5 == 0, 1+r.IntN(1<<r.IntN(14))
		restore := settings.Override(func(s *settings.Settings) {
			if s.Workers, s.Memory = 1+r.IntN(3), 1<<30; small {
				s.Memory = 64 << 10
			}
		})
		var want []sale
		var list List[sale, Whole[sale]]
		for i := range 500 + r.IntN(4000) {
			row := sale{i, strconv.Itoa(r.IntN(values)), float64(r.IntN(values) >> r.IntN(8)), time.Unix(int64(i), 0).In(zones[i/3%2])}
			if spoilt && i == 400 {
				row.price = math.NaN()
			}
			want, list = append(want, row), list.Append(row)
		}
		collected := false
		statement := func(rows []sale) {
			if collected = true; stable {
				slices.SortStableFunc(rows, compare)
			} else {
				slices.SortFunc(rows, compare)
			}
		}
		got := list.sort(keys, statement, stable).Append(sale{}).Collect()
		if collected == (small && !spoilt && imitate.Allowed) {
			t.Errorf("trial %d: collected is %v", trial, collected)
		}
		statement(want)
		want = append(want, sale{})
		if !slices.EqualFunc(got, want, func(a, b sale) bool { return a.id == b.id && a.name == b.name && a.at == b.at }) || cap(got) != cap(want) {
			t.Fatalf("trial %d differs from the library", trial)
		}
		restore()
	}
}
