package text

import (
	"math/bits"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// Cells stands for the result of [strings.Split] or [strings.Fields]. The zero
// value is ready to use, and its storage is reused from row to row.
type Cells struct {
	s     string
	sep   byte
	count int
	// The cells found so far. Cell i is s[edges[i]+1 : edges[i+1]], unless
	// listed says that they are all in view.
	edges  []int
	view   []string
	listed bool
}

// Split cuts s as [strings.Split] does. Only the first need cells are located,
// or all if need is negative; the others are counted, and located if asked for.
func (c *Cells) Split(s, sep string, need int) {
	if !imitate.Allowed || len(sep) != 1 {
		c.view = c.view[:0]
		for cell := range strings.SplitSeq(s, sep) {
			c.view = append(c.view, cell)
		}
		c.count, c.listed, c.edges = len(c.view), true, c.edges[:0]
		return
	}
	c.s, c.sep, c.listed = s, sep[0], false
	c.locate(need)
}

func (c *Cells) locate(need int) {
	if cap(c.edges) <= mostOpening {
		c.edges = make([]int, 0, 2*mostOpening)
	}
	s, edges, count, at := c.s, append(c.edges[:0], -1), 1, 0
	// Lines vary in length, so a loop over their windows would often be mispredicted.
	if hasOpening && uint(need) <= mostOpening && s != "" && word.Within(s, 2*window) {
		first, second := opening(s, c.sep, need, (*[mostOpening]int)(edges[1:1+mostOpening]))
		n := bits.OnesCount64(first)
		edges, count, at = edges[:1+min(n, need)], 1+n+bits.OnesCount64(second), 2*window
		for ; len(edges) <= need && second != 0; second &= second - 1 {
			edges = append(edges, window+bits.TrailingZeros64(second))
		}
	}
	for ; at < len(s); at += window {
		seps := matches(s, at, c.sep)
		count += bits.OnesCount64(seps)
		for ; seps != 0 && uint(len(edges)) <= uint(need); seps &= seps - 1 {
			edges = append(edges, at+bits.TrailingZeros64(seps))
		}
	}
	if len(edges) == count {
		edges = append(edges, len(s))
	}
	c.edges, c.count = edges, count
}

// Fields cuts s as [strings.Fields] does.
func (c *Cells) Fields(s string) {
	view := c.view[:0]
	start := -1 // Where the field being read began, if in an earlier window.
	for at := 0; at < len(s); at += window {
		letters, wide := nonSpaces(s, at)
		if !imitate.Allowed || wide != 0 {
			view, start = view[:0], -1
			for field := range strings.FieldsSeq(s) {
				view = append(view, field)
			}
			break
		}
		starts, ends := letters&^(letters<<1), letters<<1&^letters
		if start >= 0 {
			starts, ends = starts&^1, ends|^letters&1
			if ends == 0 {
				continue
			}
			view = append(view, s[start:at+bits.TrailingZeros64(ends)])
			ends, start = ends&(ends-1), -1
		}
		for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
			view = append(view, s[at+bits.TrailingZeros64(starts):at+bits.TrailingZeros64(ends)])
		}
		if starts != 0 {
			start = at + bits.TrailingZeros64(starts)
		}
	}
	if start >= 0 {
		view = append(view, s[start:])
	}
	c.view, c.count, c.listed, c.edges = view, len(view), true, c.edges[:0]
}

// Len returns the number of cells.
func (c *Cells) Len() int { return c.count }

// At returns cell i. It panics if there is none.
func (c *Cells) At(i int) string {
	if i+1 < len(c.edges) {
		return c.s[c.edges[i]+1 : c.edges[i+1]]
	}
	return c.View()[i]
}

// View returns all the cells, in a slice that the next Split or Fields reuses.
func (c *Cells) View() []string {
	if !c.listed && len(c.edges) > 0 {
		if len(c.edges) <= c.count {
			c.locate(-1)
		}
		c.view = c.view[:0]
		for i, end := range c.edges[1:] {
			c.view = append(c.view, c.s[c.edges[i]+1:end])
		}
		c.listed = true
	}
	return c.view[:c.count:c.count]
}
