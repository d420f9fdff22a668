package job

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

func TestTeamsDivideTheRanks(t *testing.T) {
	ranks.Self = ranks.NewWorld(0, []ranks.Rank{{Workers: 2}, {Workers: 3}, {Workers: 2}}, nil, nil)
	defer func() { ranks.Self = nil }()
	halves := All().Split(2)
	if want := []Team{{0, 3}, {3, 7}}; !slices.Equal(halves, want) {
		t.Errorf("the halves are %v, want %v", halves, want)
	}
	if got, want := halves[1].ByRank(), []Team{{3, 5}, {5, 7}}; !slices.Equal(got, want) {
		t.Errorf("the second half is %v, want %v", got, want)
	}
	var got []int
	for _, worker := range All().Split(100) {
		got = append(got, worker.Rank())
	}
	if want := []int{0, 0, 1, 1, 1, 2, 2}; !slices.Equal(got, want) {
		t.Errorf("the workers are on ranks %v, want %v", got, want)
	}
}

func TestNestedJobsKeepToTheirTeams(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		t.Cleanup(settings.Override(func(s *settings.Settings) { s.Workers = workers }))
		busy, values := make([]atomic.Bool, workers), make([]int, 20)
		outer := Among(All().Split(3), values, nil, func(_ int, team Team) (done int) {
			inner := Among(team.Each(), values, nil, func(_ int, worker Team) int {
				if worker.from < team.from || worker.to > team.to || busy[worker.from].Swap(true) {
					t.Errorf("worker %v is busy, or not of team %v", worker, team)
				}
				runtime.Gosched()
				busy[worker.from].Store(false)
				return 1
			})
			inner.Handle = func(_ Task[int], n int) { done += n }
			inner.Run()
			return done
		})
		total := 0
		outer.Handle = func(_ Task[int], n int) { total += n }
		if outer.Run(); total != 400 {
			t.Errorf("%d workers did %d tasks, want 400", workers, total)
		}
	}
}

func TestSeatsKeepTheirTeamAndOrder(t *testing.T) {
	t.Cleanup(settings.Override(func(s *settings.Settings) { s.Workers = 4 }))
	var order [2][]int
	Static[int, bool]([]int{0, 1, 2, 3, 4, 5, 6, 7}, nil, nil).On(All().Each()[2:], func(n int, team Team) bool {
		order[team.from-2] = append(order[team.from-2], n)
		return true
	}).Run()
	if !slices.Equal(order[0], []int{0, 2, 4, 6}) || !slices.Equal(order[1], []int{1, 3, 5, 7}) {
		t.Errorf("the teams did %v", order)
	}
}
