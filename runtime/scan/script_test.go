package scan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// A loop is a script's use of one reader.
type loop struct {
	read  func() (row string, more bool)
	state func() string // all that the script can ask between rows
}

// A script makes the same loop twice: as written, and with a function that starts its stage.
type script struct {
	standard func(io.Reader) loop
	staged   func(io.Reader) (loop, func(*stage.Ordered[string]) *stage.Run)
}

// starter returns a function that starts a stage whose rows are given by show.
func starter[R, C any, P cursorOf[C]](rowsOf func(R) stage.Source[C], reader R, show func(*C) (string, bool)) func(*stage.Ordered[string]) *stage.Run {
	open := func() stage.Source[C] { return rowsOf(reader) }
	return func(shown *stage.Ordered[string]) *stage.Run {
		return stage.Start(stage.Loop{Name: "test", Isolated: true}, open, func(rows *C, out *stage.Batch) {
			for P(rows).Next() {
				if row, ok := show(rows); ok {
					*shown.In(out).Add(P(rows).Row()) = row
				} else {
					out.Decline()
				}
			}
		}, shown)
	}
}

// A trial is one way to run a script.
type trial struct {
	chunk   int
	decline float64
	leave   int // leave the stage after this many rows, if positive
}

// compare runs both loops in step, and returns how many rows were committed.
func (tr trial) compare(t testing.TB, s script, data string, open opener) (committed int) {
	t.Helper()
	defer settings.Override(func(s *settings.Settings) {
		s.Chunk, s.Workers, s.DeclineRate, s.DeclineSeed = tr.chunk, 3, tr.decline, 1
	})()
	want := s.standard(open(t, data))
	got, start := s.staged(open(t, data))
	var shown stage.Ordered[string]
	run := start(&shown)
	defer run.Leave()
	n := 0
	same := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Fatalf("%+v on %.300q: after %d rows, %s is %.300s, want %.300s", tr, data, n, what, got, want)
		}
	}
	// A script may read on after the end, or after an error.
	for ends := 0; ends < 3; {
		if run.Ready() {
			for row := shown.Next(); row != nil; row = shown.Next() {
				wantRow, _ := want.read()
				same("the committed row", *row, wantRow)
				if n, committed = n+1, committed+1; n == tr.leave {
					run.Leave()
					break
				}
			}
			same("the state", got.state(), want.state())
		}
		row, more := got.read()
		wantRow, wantMore := want.read()
		same("the row", fmt.Sprint(row, more), fmt.Sprint(wantRow, wantMore))
		same("the state", got.state(), want.state())
		if n++; !more {
			ends++
		}
	}
	return committed
}

type opener func(t testing.TB, data string) io.Reader

func fromString(_ testing.TB, data string) io.Reader { return strings.NewReader(data) }

func tempFile(t testing.TB, data string) string {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func openFile(t testing.TB, path string) *os.File {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func fromFile(t testing.TB, data string) io.Reader { return openFile(t, tempFile(t, data)) }

func fromPipe(t testing.TB, data string) io.Reader {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	go func() {
		defer w.Close()
		io.WriteString(w, data)
	}()
	return r
}

var errBroken = errors.New("broken")

// inMemory are the inputs that are cheap enough for random tests.
var inMemory = []opener{
	fromString,
	func(_ testing.TB, data string) io.Reader { return bytes.NewBufferString(data) },
	func(_ testing.TB, data string) io.Reader { return iotest.HalfReader(strings.NewReader(data)) },
	func(_ testing.TB, data string) io.Reader { return iotest.DataErrReader(strings.NewReader(data)) },
	func(_ testing.TB, data string) io.Reader { return bufio.NewReaderSize(strings.NewReader(data), 16) },
	func(_ testing.TB, data string) io.Reader { return bufio.NewReader(bytes.NewReader([]byte(data))) },
	func(_ testing.TB, data string) io.Reader {
		return bufio.NewReader(bufio.NewReaderSize(strings.NewReader(data), 32))
	},
	func(_ testing.TB, data string) io.Reader {
		return io.MultiReader(strings.NewReader(data), iotest.ErrReader(errBroken))
	},
}

// everyBoundary runs a script with the first chunk ending at each offset.
func everyBoundary(t *testing.T, s script, data string) (committed int) {
	t.Helper()
	path := tempFile(t, data)
	for chunk := 1; chunk <= len(data)+1; chunk++ {
		committed += trial{chunk: chunk}.compare(t, s, data, func(t testing.TB, _ string) io.Reader { return openFile(t, path) })
		committed += trial{chunk: chunk}.compare(t, s, data, fromPipe)
	}
	return committed
}

// randomTrials compares scripts on inputs that generate makes for them.
func randomTrials(t *testing.T, trials int, generate func(*rand.Rand) (script, string)) {
	random := rand.New(rand.NewPCG(7, 11))
	committed := 0
	for range trials {
		s, data := generate(random)
		tr := trial{chunk: 1 + len(data)/64 + random.IntN(1+len(data)>>random.IntN(4))}
		if random.IntN(3) == 0 {
			tr.decline = random.Float64() / 4
		}
		if random.IntN(4) == 0 {
			tr.leave = random.IntN(1 + len(data)/8)
		}
		committed += tr.compare(t, s, data, inMemory[max(0, random.IntN(len(inMemory)+3)-3)])
	}
	if imitate.Allowed && committed < 3*trials || !imitate.Allowed && committed > 0 {
		t.Errorf("%d rows were read ahead in %d trials", committed, trials)
	}
}

// jumble joins random parts. Each input favours different ones, and a few
// inputs span several windows.
func jumble(random *rand.Rand, parts ...string) string {
	var bag []string
	for _, part := range parts {
		for range random.IntN(4) * random.IntN(4) {
			bag = append(bag, part)
		}
	}
	var text strings.Builder
	for n := randomSize(random); len(bag) > 0 && text.Len() < n; {
		text.WriteString(pick(random, bag...))
	}
	return text.String()
}

func randomSize(random *rand.Rand) int {
	if random.IntN(25) == 0 {
		return random.IntN(4 * window)
	}
	return random.IntN(400)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
