// Package ranks lets the script, on rank 0, have work done by the other ranks.
// It knows neither MPI, which only carries its messages, nor what the work is.
//
// Rank 0 opens a [Session] for one run of a stage or one reading of a source,
// which gives every rank the fixed values. It then makes calls. A call has no
// effect and may be refused, so rank 0 never depends on one: it does the work itself.
package ranks

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Message goes from one rank to another. Between two ranks, messages keep their order.
type Message struct {
	Rank    int // where it goes, or once delivered where it came from
	Kind    Kind
	Session int
	Call    int
	Total   int    // bytes in the bodies that its sender has sent so far
	Body    []byte // belongs to whoever has the message
}

// Everyone, as the rank of a message, is every rank but 0.
const Everyone = -1

// A Kind says what a message is for.
type Kind int

const (
	opening Kind = iota
	closing
	request
	hurrying
	cancelling
	question // from a rank to a lender
	asking   // from any rank, to something kept
	dropping
	errand // from any rank, to a guest
	reply
	refusal

	// Stop is for the transport's own use.
	Stop
)

// A Rank is what one process may use.
type Rank struct {
	Workers int
	Memory  int64
}

// A World is one rank's view of the job.
type World struct {
	Rank   int
	Ranks  []Rank
	first  int          // see FirstWorking
	total  atomic.Int64 // bytes sent
	latest atomic.Int64 // the last session whose opening has been sent, or has arrived
	guests map[string]func() *Guest
	send   func(Message) // never blocks

	mu      sync.Mutex
	serial  int
	pending map[int]chan Message // by call
	kept    map[int]Kept

	fetched sync.Map // from the Ref of the first parcel of a round to what fetchShares gave

	script
	server
}

// Job is the world of the script's process, if there are other ranks. It is
// set before the script starts.
var Job *World

// Self is the world of any process but rank 0's own, if there are several ranks.
var Self *World

// Serving says that this process is a rank other than 0.
var Serving bool

// NewWorld returns the view of rank self, which can serve the given guests.
func NewWorld(self int, ranks []Rank, send func(Message), guests []func() *Guest) *World {
	w := &World{Rank: self, Ranks: ranks, first: firstWorking(ranks), pending: map[int]chan Message{}}
	w.send = func(m Message) {
		copies := 1
		if m.Relayed() {
			copies = len(Children(0, len(ranks)))
		} else if m.Rank == Everyone {
			copies = len(ranks) - 1
		}
		m.Total = int(w.total.Add(int64(copies * len(m.Body))))
		stats.NoteSent(self, m.Total)
		send(m)
	}
	w.sessions, w.visits = map[int]*Session{}, map[int]*Visit{}
	w.sent, w.received = map[valueKey][]byte{}, map[valueKey]*value{}
	w.kept, w.free = map[int]Kept{postOffice: office{w}}, ranks[self].Workers
	w.guests = map[string]func() *Guest{}
	for _, make := range guests {
		w.guests[make().Name] = make
	}
	w.vacancy.L, w.arrival.L = &w.mu, &w.mu
	return w
}

// Guest returns a new guest of that name, or nil if the ranks have none.
func (w *World) Guest(name string) *Guest {
	if make := w.guests[name]; make != nil {
		return make()
	}
	return nil
}

// Deliver takes the messages that arrive, in order. It does not block.
func (w *World) Deliver(m Message) {
	stats.NoteSent(m.Rank, m.Total)
	if m.Kind == opening && len(m.Body) >= leastRelayed { // The transport has passed it on.
		w.total.Add(int64(len(m.Body) * len(Children(w.Rank, len(w.Ranks)))))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch m.Kind {
	case reply, refusal:
		w.pending[m.Call] <- m
		delete(w.pending, m.Call)
	case question:
		go w.answer(w.sessions[m.Session], m)
	case errand:
		go w.perform(m)
	case asking, dropping:
		go w.attend(m, w.opened)
	default:
		w.serve(m)
	}
}

// A Call is a request on its way.
type Call struct {
	world   *World
	to      Message
	replied chan Message
}

func (w *World) call(m Message) *Call {
	c := &Call{world: w, replied: make(chan Message, 1)}
	w.mu.Lock()
	w.serial++
	m.Call, w.pending[w.serial] = w.serial, c.replied
	w.mu.Unlock()
	w.send(m)
	m.Body = nil
	c.to = m
	return c
}

// ErrCancelled says that a call was given up, and that another might succeed.
var ErrCancelled = errors.New("cancelled")

// Wait returns the reply, which the caller may recycle, or the reason for a refusal.
func (c *Call) Wait() ([]byte, error) {
	switch m := <-c.replied; {
	case m.Kind == reply:
		return m.Body, nil
	case len(m.Body) == 0:
		return nil, ErrCancelled
	default:
		return nil, errors.New(string(m.Body))
	}
}

// Hurry says that the script is waiting for the call.
func (c *Call) Hurry() { c.signal(hurrying) }

// Cancel asks for the call to be given up.
func (c *Call) Cancel() { c.signal(cancelling) }

func (c *Call) signal(kind Kind) {
	m := c.to
	m.Kind = kind
	c.world.send(m)
}

// respond replies to m with what work writes, or with its refusal.
func (w *World) respond(m Message, out *wire.Writer, work func() bool) {
	done := false
	err := wire.Try(func() {
		if done = work(); done {
			out.Finish()
		}
	})
	wire.Recycle(m.Body)
	if m.Kind, m.Body = reply, out.Data; err != nil {
		m.Kind, m.Body = refusal, []byte(err.Error())
	} else if !done {
		m.Kind, m.Body = refusal, nil
	}
	w.send(m)
}
