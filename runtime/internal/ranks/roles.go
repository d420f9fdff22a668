package ranks

import "math/bits"

// managedShare is how many times rank 0's workers the others must have for it to do nothing but manage them.
// Running the script and handling messages take about a tenth of the time of a job of cheap rows.
const managedShare = 6

// FirstWorking returns the first rank that takes a share of rows and keys: 1 if rank 0 is fully occupied without, and otherwise 0.
func (w *World) FirstWorking() int { return w.first }

func firstWorking(ranks []Rank) int {
	others := 0
	for _, r := range ranks[1:] {
		others += r.Workers
	}
	if others >= managedShare*ranks[0].Workers {
		return 1
	}
	return 0
}

// Owner returns the rank that has a shard of some keys.
func (w *World) Owner(shard int) int { return w.first + shard%(len(w.Ranks)-w.first) }

// Shards is a power of two: enough shards to share out evenly, and to keep every worker busy.
func (w *World) Shards() int {
	n, workers := len(w.Ranks)-w.first, 0
	for _, r := range w.Ranks[w.first:] {
		workers += r.Workers
	}
	shards := min(2*workers, max(256, n))
	if n&(n-1) != 0 {
		shards = max(shards, 8*n)
	}
	return 1 << bits.Len(uint(shards-1))
}

// leastRelayed is the size of a body that is worth the delay of being passed on.
const leastRelayed = 64 << 10

// Relayed reports whether the body of a message goes down a binary tree of the ranks, so that rank 0 sends only two copies.
func (m Message) Relayed() bool { return m.Rank == Everyone && len(m.Body) >= leastRelayed }

// Parent returns the rank above another in that tree.
func Parent(rank int) int { return (rank - 1) / 2 }

// Children returns the ranks below one, in a job of a size.
func Children(rank, size int) (children []int) {
	for child := 2*rank + 1; child < min(2*rank+3, size); child++ {
		children = append(children, child)
	}
	return children
}
