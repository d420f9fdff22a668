// Corners of the language, each in a loop that is written out again.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

type (
	celsius float32
	flags   uint8
	name    string
	inner   struct{ a, b int }
	middle  struct {
		*inner
		tags [2]name
	}
	outer struct {
		middle
		_ int
		time.Duration
	}
	pair[K comparable, V any] struct {
		k K
		v V
	}
	failure struct{ line string }
)

const (
	cold flags = 1 << iota
	warm
	third = 1.0 / 3
	huge  = 1 << 62
)

func (c celsius) String() string  { return strconv.FormatFloat(float64(c), 'g', -1, 32) + "C" }
func (i inner) sum() int          { return i.a + i.b }
func (i *inner) grow(by ...int)   { i.a += len(by) }
func (f *failure) Error() string  { return "bad " + f.line }
func (p pair[K, V]) show() string { return fmt.Sprint(p.k, p.v) }

func halve[T ~int | ~float32](label string, x T) (string, T) { return label[:1], x/2 + T(1)/T(3) }

func check(line string) (err error) {
	var f *failure
	if strings.Contains(line, "7") {
		f = &failure{line}
	}
	if len(line)%2 == 0 {
		return f
	}
	return
}

func swap(line string) (a, b string) {
	a, b, _ = strings.Cut(line, ";")
	return b, a
}

func numbers(in *bufio.Scanner) {
	for in.Scan() { // want reduce
		n := len(in.Text())
		var f flags = 1 << n >> 3
		f &^= cold | warm
		c := celsius(n) * third
		u := ^uint16(n) - -0
		x := 1 << (n % 5) * 2
		z := complex(float32(n), -1) * (2 - 0.5i)
		n -= -n - (1 - n)
		n <<= 1
		fmt.Println(f, c, u, x, z, real(z), - -n, huge*n, 'a'+n, byte(n)+'z', min(c, 4), max(1, 2.5, float64(n)), math.MaxUint64-uint64(n))
		fmt.Printf("%T %T %T %T %v\n", x, 'a', min(1, f), time.Second*2, -0.0*float64(-n))
		fmt.Println(halve(in.Text()+"x", c))
		fmt.Println(halve(in.Text()+"x", n))
	}
}

func structures(in *bufio.Scanner) {
	for in.Scan() { // want ordered
		a, b := swap(in.Text())
		o := outer{middle: middle{&inner{len(a), len(b)}, [...]name{1: name(a)}}}
		before, grow, sum := o.sum, o.grow, inner.sum
		copied := o
		grow(1, 2)
		o.grow()
		copied.tags[0], o.tags[0], o.a, o.b = o.tags[1], name(b), o.b, o.a
		for i, tag := range o.tags {
			o.tags[1] = "later"
			fmt.Println(i, tag)
		}
		i, xs := 0, []int{0, 0, 5: len(a)}
		i, xs[i] = 1, 2
		if (inner{1, 2}) == *o.inner {
			i++
		}
		fmt.Println(before(), sum(*o.inner), o.Seconds(), copied.tags, xs, i, [2]int(xs), pair[name, int]{name(a), i}.show(), map[inner]*inner{{1, 2}: {3, 4}}[inner{1, 2}])
	}
}

func control(in *bufio.Scanner) {
	count := 0
rows:
	for in.Scan() { // want ordered "ordered: .*count"
		line := in.Text()
	letters:
		for i, r := range line {
			switch line := line[i:]; {
			case r == '9':
				continue rows
			case r == ';' && count%3 == 0:
				break letters
			default:
				if r > 127 {
					break
				}
				count++
				fallthrough
			case r == 'k', len(line) == 2:
				count ^= i
			}
		}
		var v any = check(line)
		if len(line)%5 == 0 {
			v = len(line)
		}
		switch v := v.(type) {
		case nil:
			fmt.Println("nil", v)
		case *failure:
			fmt.Println(v == nil, errors.Is(v, io.EOF))
		case int, string:
			fmt.Println(v, count)
		}
	}
}

func closures(in *bufio.Scanner) {
	var kept []func() string
	for in.Scan() { // want ordered "ordered: .*kept"
		line, uses := strings.ToUpper(in.Text()), 0
		for i := 0; i < 3; i++ {
			kept = append(kept, func() string { uses++; return fmt.Sprint(line, i, uses) })
			if len(line)%2 == i {
				i++
			}
		}
		var depth func(int) int
		depth = func(n int) int {
			if n < 2 {
				return uses
			}
			return 1 + depth(n/2)
		}
		uses = depth(len(line))
	}
	for _, f := range kept {
		fmt.Println(f())
	}
}

func hiding(in *bufio.Scanner) {
	type key struct {
		first byte
		rest  [1]name
	}
	stage, scan, row, ahead, s := 1, 2, 3, 4, map[key]struct{ rows, out int }{}
	for in.Scan() { // want keyed "keyed: s"
		len, text := len(in.Text()), in.Text()+"ab"
		nil := key{text[1], [1]name{name(text[len/2:])[:1]}}
		slot := s[nil]
		slot.rows += stage + scan
		slot.out = slot.out*row + ahead + len
		s[nil] = slot
	}
	for _, k := range slices.SortedFunc(maps.Keys(s), func(a, b key) int { return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.rest[0], b.rest[0])) }) { // want reduce
		fmt.Println(k, s[k])
	}
}

func collected(in *bufio.Scanner) {
	var buf bytes.Buffer
	var kept [][]byte
	buf.Grow(1 << 16)
	for in.Scan() { // want ordered "ordered: .*buf" "ordered: .*kept"
		buf.Reset()
		buf.WriteString(strings.ToUpper(in.Text()))
		kept = append(kept, buf.Bytes())
	}
	fmt.Printf("%q\n", kept)
}

func missing(text string) {
	absent, paths := 0, map[bool]string{true: os.Getenv("INPUT")}
	for _, line := range strings.Fields(text[:len(text)/8]) { // want ordered "ordered: .*absent"
		data, err := os.ReadFile(paths[len(line)%10 == 5])
		if err != nil {
			absent++
			continue
		}
		fmt.Println(absent, bytes.Count(data, []byte(line)))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	numbers(bufio.NewScanner(strings.NewReader(text)))
	structures(bufio.NewScanner(strings.NewReader(text)))
	control(bufio.NewScanner(strings.NewReader(text)))
	closures(bufio.NewScanner(strings.NewReader(text)))
	hiding(bufio.NewScanner(strings.NewReader(text)))
	collected(bufio.NewScanner(strings.NewReader(text)))
	missing(text)
}
