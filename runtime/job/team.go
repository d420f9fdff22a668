package job

import (
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
)

// A Team is some of the program's workers, which on a cluster may be on several ranks. It can be copied, and compared with ==.
type Team struct{ from, to int } // Workers are numbered rank by rank.

// All returns the team of every worker on every rank.
func All() Team {
	if ranks.Self == nil {
		return Team{0, Workers()}
	}
	var all Team
	for _, r := range ranks.Self.Ranks {
		all.to += r.Workers
	}
	return all
}

// Workers returns the size of the team.
func (t Team) Workers() int { return t.to - t.from }

// Rank returns the rank of the team's first worker, which does the team's task. It is 0 on the local engine.
func (t Team) Rank() int { return len(Team{0, t.from + 1}.ByRank()) - 1 }

// Split divides the team into n that differ in size by at most one, or into single workers if it has fewer.
func (t Team) Split(n int) []Team {
	teams := make([]Team, min(max(n, 1), t.Workers()))
	for i := range teams {
		teams[i] = Team{t.from + i*t.Workers()/len(teams), t.from + (i+1)*t.Workers()/len(teams)}
	}
	return teams
}

// Each divides the team into single workers.
func (t Team) Each() []Team { return t.Split(t.Workers()) }

// ByRank divides the team into its workers on each rank.
func (t Team) ByRank() (teams []Team) {
	if ranks.Self == nil {
		return t.Split(1)
	}
	from := 0
	for _, r := range ranks.Self.Ranks {
		if part := (Team{max(from, t.from), min(from+r.Workers, t.to)}); part.Workers() > 0 {
			teams = append(teams, part)
		}
		from += r.Workers
	}
	return teams
}

// Among is [Dynamic] on some teams: each that is free takes the largest value that is left. See [Job.On].
func Among[T, R any](teams []Team, values []T, size func(T) int64, process func(T, Team) R) Job[T, R] {
	return Dynamic[T, R](values, size, nil).On(teams, process)
}

// On returns j with process in place of its Process, and its tasks given to the teams, each of which does one at a time.
// Process is told its team, on which it may run a job of its own. Tasks with the same seat go to the same team.
// The job must have at least one team, and may be run only once.
//
// A task runs on its team's rank if process is a function that the compiler has found fit to, as makeparallel explain says.
// Its value and result are then copies, so it must not change what the value refers to. If it panics there, or a copy
// cannot be made, it is run again where the job is managed.
func (j Job[T, R]) On(teams []Team, process func(T, Team) R) Job[T, R] {
	if len(teams) == 0 {
		panic("job: there is no team to run on")
	}
	r := &roster{teams: append([]Team(nil), teams...), given: make([]int, len(teams)), here: make(chan struct{}, Workers())}
	next := j.Next
	j.Next = func() (task Task[T], ok bool) {
		if team := r.free(); team >= 0 {
			if task, ok = next(); ok {
				task.Seat = r.give(team, task.Seat)
			}
		}
		return task, ok
	}
	j.Process = func(task Task[T]) (result R) {
		defer r.done(task.Seat)
		team := r.teams[task.Seat-1]
		if ranks.Self == nil {
			return process(task.Value, team)
		}
		// No task keeps a place in the pool, or one that runs here would hold up those that have only to be sent.
		pool.Lend(func() {
			if !abroad(process, task.Value, team, &result) {
				r.here <- struct{}{}
				defer func() { <-r.here }()
				result = process(task.Value, team)
			}
		})
		return result
	}
	return j
}

// A roster knows which teams have tasks. A team's seat is its index plus one.
type roster struct {
	teams []Team
	here  chan struct{} // holds a token for each task that runs in this process

	mu    sync.Mutex
	given []int // by team, the tasks that it has not finished
}

// free returns the index of a team with no task, or -1.
func (r *roster) free() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Index(r.given, 0)
}

// give returns the seat for a task: the free team's, unless the task has a seat of its own.
func (r *roster) give(free, seat int) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if seat != 0 {
		free = int(uint(seat-1) % uint(len(r.teams)))
	}
	r.given[free]++
	return free + 1
}

func (r *roster) done(seat int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.given[seat-1]--
}
