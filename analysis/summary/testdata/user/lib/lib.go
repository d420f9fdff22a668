// Package lib has a function for each thing that a summary can say. Each comment gives all that it must say.
package lib

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unsafe"
)

func Double(n int) int { return 2 * n } // want fresh new total modest

func Prefix(s string) string { return s[:1] } // want

func Shout(s string) string { return string([]byte(s + "!")) } // want fresh new total

func Pair(s string) *[2]string { return &[2]string{s, s} } // want new total

func Zero(b []byte) { clear(b) } // want fresh new total writes=0

type Node struct {
	Next *Node
	Name string
}

func Rename(n *Node, name string) { n.Name = name } // want fresh new writes=0 keeps

func CutAfter(n *Node) { n.Next.Next = nil } // want fresh new uses=0

func Field(n *Node) *string { return &n.Name } // want

func Count(n int) (sum int) { // want fresh new total modest sized=0
	for i := range n {
		sum += i
	}
	return sum
}

func Square(n int) (sum int) { // want fresh new total modest sized=0 steep
	for range n {
		sum += Count(n)
	}
	return sum
}

func Length(n *Node) (k int) { // want fresh new modest endless
	for ; n != nil; n = n.Next {
		k++
	}
	return k
}

func Scale(x, y float64) float64 { return x * y } // want fresh new total product adds

func Each(names []string, visit func(string)) { // want fresh new recalls
	for _, name := range names {
		visit(name)
	}
}

func Describe(s fmt.Stringer) int { return len(s.String()) } // want fresh new modest invokes=0.String

func Quote(v any) string { return fmt.Sprint(v) } // want fresh new formats

func Copy(w io.Writer, s string) { io.WriteString(w, s) } // want fresh new uses=0 writes=0

func Map[T, U any](xs []T, f func(T) U) []U { // want new recalls product adds
	ys := make([]U, len(xs))
	for i, x := range xs {
		ys[i] = f(x)
	}
	return ys
}

func Stamp() int64 { return time.Now().Unix() } // want fresh new total world

var Digits = "0123456789"

func IsDigit(c byte) bool { return strings.IndexByte(Digits, c) >= 0 } // want fresh new total reads=example.com/lib

var table = map[string]int{}

func Table() map[string]int { return table } // want fresh total global reads=example.com/lib

var ErrEmpty = errors.New("empty")

type SyntaxError struct{ Text string }

func (e *SyntaxError) Error() string { return "bad " + e.Text } // want

func Check(s string) error { // want new total reads=example.com/lib
	if s == "" {
		return ErrEmpty
	}
	return &SyntaxError{s}
}

type NodeError struct{ At *Node }

func (e NodeError) Error() string { return "bad node" } // want fresh new total

func Blame(n *Node) error { return NodeError{n} } // want new total embeds

type noisy struct{ said int }

func (n *noisy) Error() string { n.said++; return "" } // want fresh new writes=0

func Noisy() error { return new(noisy) } // want opaque

func Remember(s string) { table[s]++ } // want opaque

func Counter() func() int { n := 0; return func() int { n++; return n } } // want opaque

func Later(n *Node) { go func() { n.Next = nil }() } // want opaque

var mu sync.Mutex

func Locked() { mu.Lock() } // want opaque

func View(b []byte) string { return unsafe.String(&b[0], len(b)) } // want opaque

func Touch(name string) { os.Create(name) } // want opaque

func Must(err error) { panic(err) } // want opaque

var Hook func()

func Notify() { Hook() } // want opaque
