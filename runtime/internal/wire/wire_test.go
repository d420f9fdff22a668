package wire

import (
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"
)

type tree struct {
	flag     bool
	weight   float64
	name     string
	parent   *tree
	children []*tree
	index    map[string][]int16
	pair     [2]string
	when     time.Time
	err      error
	none     []struct{}
}

func mustCopy[T any](t *testing.T, w *Writer, r *Reader, v T) T {
	t.Helper()
	var got T
	if err := Try(func() {
		Put(w, &v)
		w.Finish()
		r.Data = w.Data
		Get(r, &got)
	}); err != nil || len(r.Data) > 0 {
		t.Fatalf("%v, with %d bytes left", err, len(r.Data))
	}
	clear(w.Data) // Nothing may refer to it.
	return got
}

func TestRoundTrip(t *testing.T) {
	root := &tree{flag: true, weight: math.Inf(-1), name: strings.Repeat("long", 999), pair: [2]string{"", "b"},
		index: map[string][]int16{"nil": nil, "empty": {}, "some": append(make([]int16, 0, 5), 1, 2)},
		when:  time.Unix(5, 6), none: make([]struct{}, 3), err: io.EOF}
	leaf := &tree{parent: root, when: time.Unix(7, 0).In(time.FixedZone("", 3600))}
	root.children = []*tree{leaf, nil, leaf}
	for _, results := range []bool{false, true} {
		got := mustCopy(t, &Writer{Results: results}, new(Reader), root)
		if !reflect.DeepEqual(got, root) || got == root || cap(got.index["some"]) != 5 || got.when != root.when || got.err != io.EOF {
			t.Errorf("got %+v", got)
		}
		if got.children[0] != got.children[2] || got.children[0].parent != got {
			t.Error("shared pointers came apart")
		}
		if results && got.children[0].when != leaf.when {
			t.Error("a result's time is no longer equal under ==")
		}
	}
}

func TestResultsReferToOriginals(t *testing.T) {
	type fixed struct {
		row, roomy []int
		node       *tree
	}
	original := fixed{make([]int, 4, 6), make([]int, 0, 100), new(tree)}
	var originals []unsafe.Pointer
	var made Spans
	there := mustCopy(t, &Writer{Originals: &originals}, &Reader{Made: &made}, original)
	made.Sort()
	results := func() *Writer { return &Writer{Results: true, Copies: []Spans{made}, Traced: 1} }

	type result struct {
		tail []int
		name *string
	}
	got := mustCopy(t, results(), &Reader{Originals: [][]unsafe.Pointer{originals}}, result{there.row[1:3], &there.node.name})
	if &got.tail[0] != &original.row[1] || len(got.tail) != 2 || cap(got.tail) != 5 || got.name != &original.node.name {
		t.Errorf("got %+v", got)
	}
	if refusalOf(results(), there.roomy) == "" {
		t.Error("a slice that lost its capacity was accepted as a result")
	}
}

func refusalOf[T any](w *Writer, v T) string {
	if err := Try(func() {
		Put(w, &v)
		w.Finish()
	}); err != nil {
		return err.Error()
	}
	return ""
}

func TestRefusals(t *testing.T) {
	type loop []loop
	cyclic, row := make(loop, 1), make([]int, 4)
	cyclic[0] = cyclic
	for want, got := range map[string]string{
		"an error of type":   refusalOf(new(Writer), tree{err: io.ErrShortWrite}),
		"type func() cannot": refusalOf(new(Writer), func() {}),
		"more than 100":      refusalOf(&Writer{Limit: 100}, make([]int, 100)),
		"too deeply":         refusalOf(new(Writer), cyclic),
		"share memory":       refusalOf(&Writer{Results: true}, [][]int{row[:1], row[3:]}),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestKinds(t *testing.T) {
	if !Simple[struct{ a [2]string }]() || Simple[[1]struct{ t time.Time }]() || !Flat[time.Time]() || Flat[[]int]() {
		t.Error("a type is in the wrong class")
	}
}
