package ranks

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A multiplier answers with the question times its rank.
type multiplier int

func (m multiplier) Answer(question *wire.Reader, answer *wire.Writer) {
	answer.Int(int(m) * question.Int())
}
func (multiplier) Release() {}

type adder struct{ multiplier }

func (adder) Merge(answers [][]byte, into *wire.Writer) { into.Int(sumOf(answers)) }

func sumOf(answers [][]byte) (sum int) {
	for _, answer := range answers {
		sum += (&wire.Reader{Data: answer}).Int()
	}
	return sum
}

func TestQuestionsGoDownATreeAndAnswersComeUp(t *testing.T) {
	const multipliers, adders = -1, -2
	for _, size := range []int{2, 9, 10, 32, 100} {
		worlds := make([]*World, size)
		var heard atomic.Int32 // messages to or from rank 0
		for rank := range worlds {
			worlds[rank] = NewWorld(rank, make([]Rank, size), func(m Message) {
				to := m.Rank
				if m.Rank = rank; to == 0 || rank == 0 {
					heard.Add(1)
				}
				worlds[to].Deliver(m)
			}, nil)
			worlds[rank].kept[multipliers], worlds[rank].kept[adders] = multiplier(rank), adder{multiplier(rank)}
		}
		three := func(q *wire.Writer) { q.Int(3) }

		var got, want []int
		worlds[0].AskAll(multipliers, three, func(rank int, answer []byte) { got = append(got, rank, sumOf([][]byte{answer})) })
		for rank := range size {
			want = append(want, rank, 3*rank)
		}
		if n := int(heard.Swap(0)); !slices.Equal(got, want) || n > 2*fanOut() {
			t.Errorf("%d ranks: rank 0 had %d messages, and the ranks and answers are %v", size, n, got)
		}

		merged := worlds[0].Reduce(adders, three)
		if sum := sumOf(merged); sum != 3*size*(size-1)/2 || len(merged) > fanOut() {
			t.Errorf("%d ranks: %d answers add up to %d", size, len(merged), sum)
		}
	}
}
