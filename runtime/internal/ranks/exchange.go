package ranks

import (
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Parcel is a share of some rows for each rank. It waits where it was made
// until rank 0, which alone knows whether and when the rows count, adds it to an
// [Exchange]. The rows then go straight to their ranks.
type Parcel struct {
	Ref
	Size int
}

// postOffice is the ID, on every rank, of what hands out the shares of parcels, and passes questions down the tree.
const postOffice = 0

type shares [][]byte // by rank

func (s shares) Answer(_ *wire.Reader, answer *wire.Writer) {
	for _, share := range s {
		answer.Bytes(share)
	}
}

func (s shares) Release() {
	for _, share := range s {
		wire.Recycle(share)
	}
}

// Post keeps a parcel, whose shares have been written to out.
func (w *World) Post(out []wire.Writer) Parcel {
	s, size := make(shares, len(out)), 0
	for rank := range out {
		s[rank], size = out[rank].Data, size+len(out[rank].Data)
	}
	return Parcel{w.Keep(s), size}
}

type office struct{ world *World }

func (o office) Release() {}

// What an office is asked, in place of an owner's shares.
const (
	fetchAhead = -1 // to fetch its rank's shares of some parcels, for the Collect that will follow
	passDown   = -2 // for the answers of a branch
	dropOwn    = -3 // to release those of some parcels that its rank has
)

func (o office) Answer(question *wire.Reader, answer *wire.Writer) {
	owner, size := question.Int(), 0
	switch owner {
	case passDown:
		var b branch
		wire.Get(question, &b)
		o.world.climb(b, answer)
		return
	case dropOwn:
		for _, p := range wire.GetRows[Parcel](question, nil) {
			if p.Rank == o.world.Rank {
				o.world.release(p.ID)
			}
		}
		return
	case fetchAhead:
		parcels := wire.GetRows[Parcel](question, nil)
		o.world.fetched.Store(parcels[0].Ref, o.world.fetchShares(parcels, o.world.Rank))
		return
	}
	var found [][]byte
	for _, id := range wire.GetRows[int](question, nil) {
		share := o.world.Local(Ref{o.world.Rank, id}).(shares)[owner]
		found, size = append(found, share), size+len(share)+10
	}
	answer.Data = wire.Buffer(size)
	for _, share := range found {
		answer.Bytes(share)
	}
}

// fetchShares returns each other rank's answer about its parcels.
func (w *World) fetchShares(parcels []Parcel, owner int) [][]byte {
	answers, from := make([][]byte, len(w.Ranks)), make([][]int, len(w.Ranks))
	for _, p := range parcels {
		if p.Rank != w.Rank {
			from[p.Rank] = append(from[p.Rank], p.ID)
		}
	}
	w.AskEach(postOffice, func(rank int, question *wire.Writer) bool {
		question.Int(owner)
		wire.PutRows(question, from[rank])
		return from[rank] != nil
	}, func(rank int, answer []byte) { answers[rank] = answer })
	return answers
}

// Collect calls use with one rank's share of each parcel, in order. There must be a parcel.
func (w *World) Collect(parcels []Parcel, owner int, use func(shares [][]byte)) {
	early, _ := w.fetched.LoadAndDelete(parcels[0].Ref)
	answers, ok := early.([][]byte)
	if !ok {
		answers = w.fetchShares(parcels, owner)
	}
	found, readers := make([][]byte, len(parcels)), make([]wire.Reader, len(answers))
	for rank := range readers {
		readers[rank].Data = answers[rank]
	}
	for i, p := range parcels {
		if p.Rank != w.Rank {
			found[i] = readers[p.Rank].Bytes()
		} else {
			found[i] = w.Local(p.Ref).(shares)[owner]
		}
	}
	use(found)
	for _, answer := range answers {
		wire.Recycle(answer)
	}
}

// Sections sorts by shard the sections of some shares, each of which is a series
// of a shard's number and a section.
func Sections(shares [][]byte, shards int) [][][]byte {
	sections := make([][][]byte, shards)
	for _, share := range shares {
		for r := (wire.Reader{Data: share}); len(r.Data) > 0; {
			shard := r.Int()
			sections[shard] = append(sections[shard], r.Section())
		}
	}
	return sections
}

// Fetch passes on every section of a parcel, whichever rank it was meant for.
func (w *World) Fetch(p Parcel, use func(shard int, section *wire.Reader)) {
	answer := w.Ask(p.Ref, func(*wire.Writer) {})
	for r := (wire.Reader{Data: answer}); len(r.Data) > 0; {
		for share := (wire.Reader{Data: r.Bytes()}); len(share.Data) > 0; {
			use(share.Int(), &wire.Reader{Data: share.Section()})
		}
	}
	wire.Recycle(answer)
}

// AskEach asks what has the ID on each rank for which question reports true, all
// at once. It then passes on the answers, in order of rank.
func (w *World) AskEach(id int, question func(rank int, q *wire.Writer) bool, answered func(rank int, answer []byte)) {
	answers, asked := make([][]byte, len(w.Ranks)), make([]bool, len(w.Ranks))
	failures := make([]any, len(w.Ranks))
	var all sync.WaitGroup
	for rank := range w.Ranks {
		var q wire.Writer
		if asked[rank] = question(rank, &q); asked[rank] {
			all.Go(func() {
				if Serving {
					defer func() { failures[rank] = recover() }()
				}
				answers[rank] = w.Ask(Ref{rank, id}, func(to *wire.Writer) { *to = q })
			})
		}
	}
	all.Wait()
	for rank, answer := range answers {
		if failures[rank] != nil {
			panic(failures[rank])
		} else if asked[rank] {
			answered(rank, answer)
		}
	}
}

// Absorbing begins the question that an exchange puts to its sinks. The parcels follow.
const Absorbing = 0

// An Exchange has each rank's sink take its shares of parcels, in the order added.
// It works in rounds, which bounds their memory: one is being absorbed, the next is on its way, and a third is gathering.
type Exchange struct {
	world *World
	sinks int // their ID
	next  []Parcel
	size  int
	limit int

	latest, earlier chan struct{} // closed when those rounds are over; nil before the first
}

const (
	roundBytes   = 4 << 20 // for each rank
	roundParcels = 1024
	roundShare   = 32 // of the smallest budget
)

// NewExchange returns an exchange among the sinks that have the ID.
func (w *World) NewExchange(sinks int) *Exchange {
	x := &Exchange{world: w, sinks: sinks, limit: roundBytes * len(w.Ranks)}
	for _, r := range w.Ranks {
		x.limit = min(x.limit, int(r.Memory/roundShare))
	}
	return x
}

// Add takes over a parcel. It waits if the sinks are a round behind.
func (x *Exchange) Add(p Parcel) {
	x.next, x.size = append(x.next, p), x.size+p.Size
	if x.size >= x.limit || len(x.next) >= roundParcels {
		x.begin(nil)
	}
}

// Flush returns when the sinks have taken every parcel.
func (x *Exchange) Flush() {
	if len(x.next) > 0 {
		x.begin(nil)
	}
	await(x.latest)
}

func await(round chan struct{}) {
	if round != nil {
		pool.Lend(func() { <-round })
	}
}

// Then has every sink asked a question, after the parcels that have been added and before any others.
func (x *Exchange) Then(question func(*wire.Writer)) { x.begin(question) }

func (x *Exchange) begin(then func(*wire.Writer)) {
	await(x.earlier)
	parcels, previous, over := x.next, x.latest, make(chan struct{})
	x.next, x.size, x.earlier, x.latest = nil, 0, previous, over
	tell := func(id, what int) {
		if len(parcels) > 0 {
			x.world.AskAll(id, func(q *wire.Writer) {
				q.Int(what)
				wire.PutRows(q, parcels)
			}, nil)
		}
	}
	go func() {
		defer close(over)
		if previous != nil {
			select {
			case <-previous:
			default:
				tell(postOffice, fetchAhead)
				<-previous
			}
		}
		tell(x.sinks, Absorbing)
		go tell(postOffice, dropOwn)
		if then != nil {
			x.world.AskAll(x.sinks, then, nil)
		}
	}()
}
