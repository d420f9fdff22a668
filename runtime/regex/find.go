package regex

import (
	"regexp"
	"slices"
	"sync"
	"unsafe"
)

// A script can see a result's capacity, by cap or by appending to it twice. So each result is made as the library makes it.

// view returns b as a string, for as long as it is being matched.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// slotRoom is on the stack, and holds the slots of most calls.
type slotRoom [32]int

// MatchString is [regexp.Regexp.MatchString].
func MatchString(re *regexp.Regexp, s string) bool {
	if p := planOf(re); p != nil {
		if result, _ := p.search(s, 0, nil, p.budget(s)); result != unknown {
			return result == found
		}
	}
	return re.MatchString(s)
}

// Match is [regexp.Regexp.Match].
func Match(re *regexp.Regexp, b []byte) bool { return MatchString(re, view(b)) }

// span returns where the first match starts and ends, or -1.
func span(re *regexp.Regexp, s string) (from, to int) {
	var room [2]int
	m, result := planOf(re).first(s, false, room[:0])
	if result == unknown {
		m = re.FindStringIndex(s)
	}
	if result == absent || m == nil {
		return -1, -1
	}
	return m[0], m[1]
}

// FindString is [regexp.Regexp.FindString].
func FindString(re *regexp.Regexp, s string) string {
	from, to := span(re, s)
	return cut(s, from, to)
}

// Find is [regexp.Regexp.Find].
func Find(re *regexp.Regexp, b []byte) []byte {
	from, to := span(re, view(b))
	return cutBytes(b, from, to)
}

// FindStringIndex is [regexp.Regexp.FindStringIndex].
func FindStringIndex(re *regexp.Regexp, s string) []int {
	if from, to := span(re, s); from >= 0 {
		return []int{from, to}
	}
	return nil
}

// FindIndex is [regexp.Regexp.FindIndex].
func FindIndex(re *regexp.Regexp, b []byte) []int { return FindStringIndex(re, view(b)) }

func cut(s string, from, to int) string {
	if from < 0 {
		return ""
	}
	return s[from:to]
}

func cutBytes(b []byte, from, to int) []byte {
	if from < 0 {
		return nil
	}
	return b[from:to:to]
}

// cutAll fills texts with the parts of s that the slots give.
func cutAll(texts []string, s string, slots []int) []string {
	for i := range texts {
		texts[i] = cut(s, slots[2*i], slots[2*i+1])
	}
	return texts
}

func cutAllBytes(b []byte, slots []int) [][]byte {
	texts := make([][]byte, len(slots)/2)
	for i := range texts {
		texts[i] = cutBytes(b, slots[2*i], slots[2*i+1])
	}
	return texts
}

// A Room holds a result that the script only reads. Each call has its own, which Go then keeps on the stack.
type Room [16]string

// FindStringSubmatch is [regexp.Regexp.FindStringSubmatch].
func FindStringSubmatch(re *regexp.Regexp, s string) []string {
	return (*Room)(nil).FindStringSubmatch(re, s)
}

// FindStringSubmatch is [regexp.Regexp.FindStringSubmatch], with the result in r if it fits.
func (r *Room) FindStringSubmatch(re *regexp.Regexp, s string) []string {
	var room slotRoom
	slots, result := planOf(re).first(s, true, room[:0])
	switch n := len(slots) / 2; {
	case result == unknown:
		return re.FindStringSubmatch(s)
	case result == absent:
		return nil
	case r != nil && n <= len(r):
		return cutAll(r[:n:n], s, slots)
	default:
		return cutAll(make([]string, n), s, slots)
	}
}

// FindSubmatch is [regexp.Regexp.FindSubmatch].
func FindSubmatch(re *regexp.Regexp, b []byte) [][]byte {
	var room slotRoom
	switch slots, result := planOf(re).first(view(b), true, room[:0]); result {
	case absent:
		return nil
	case found:
		return cutAllBytes(b, slots)
	}
	return re.FindSubmatch(b)
}

// FindStringSubmatchIndex is [regexp.Regexp.FindStringSubmatchIndex].
func FindStringSubmatchIndex(re *regexp.Regexp, s string) []int {
	var room slotRoom
	switch slots, result := planOf(re).first(s, true, room[:0]); result {
	case absent:
		return nil
	case found:
		return cloneSlots(slots)
	}
	return re.FindStringSubmatchIndex(s)
}

// FindSubmatchIndex is [regexp.Regexp.FindSubmatchIndex].
func FindSubmatchIndex(re *regexp.Regexp, b []byte) []int {
	return FindStringSubmatchIndex(re, view(b))
}

// cloneSlots is slices.Clone, which would make Go move its operand off the stack.
func cloneSlots(slots []int) []int { return append([]int(nil), slots...) }

// firstCapacity is that of a list of matches before it grows. It depends on the version of Go.
var firstCapacity = sync.OnceValue(func() int { return cap(regexp.MustCompile("").FindAllString("", -1)) })

// collect returns an element for each match, or nil if there is none.
func collect[T any](slots []int, width int, element func(at int) T) []T {
	if len(slots) == 0 {
		return nil
	}
	list := make([]T, 0, firstCapacity())
	for at := 0; at < len(slots); at += width {
		list = append(list, element(at))
	}
	return list
}

// FindAllString is [regexp.Regexp.FindAllString].
func FindAllString(re *regexp.Regexp, s string, n int) []string {
	var room slotRoom
	if slots, ok := planOf(re).all(s, n, false, room[:0]); ok {
		return collect(slots, 2, func(at int) string { return s[slots[at]:slots[at+1]] })
	}
	return re.FindAllString(s, n)
}

// FindAllString is [regexp.Regexp.FindAllString], with the result in r if it fits. Its capacity is not the library's.
func (r *Room) FindAllString(re *regexp.Regexp, s string, n int) []string {
	var room slotRoom
	slots, ok := planOf(re).all(s, n, false, room[:0])
	switch count := len(slots) / 2; {
	case !ok:
		return re.FindAllString(s, n)
	case count == 0:
		return nil
	default:
		return cutAll(slices.Grow(r[:0], count)[:count], s, slots)
	}
}

// FindAll is [regexp.Regexp.FindAll].
func FindAll(re *regexp.Regexp, b []byte, n int) [][]byte {
	var room slotRoom
	if slots, ok := planOf(re).all(view(b), n, false, room[:0]); ok {
		return collect(slots, 2, func(at int) []byte { return cutBytes(b, slots[at], slots[at+1]) })
	}
	return re.FindAll(b, n)
}

// FindAllStringIndex is [regexp.Regexp.FindAllStringIndex].
func FindAllStringIndex(re *regexp.Regexp, s string, n int) [][]int {
	if re.NumSubexp() > 0 { // In some versions of Go, their positions lie in the spare capacity of each pair.
		return re.FindAllStringIndex(s, n)
	}
	return FindAllStringSubmatchIndex(re, s, n)
}

// FindAllIndex is [regexp.Regexp.FindAllIndex].
func FindAllIndex(re *regexp.Regexp, b []byte, n int) [][]int {
	return FindAllStringIndex(re, view(b), n)
}

// FindAllStringSubmatch is [regexp.Regexp.FindAllStringSubmatch].
func FindAllStringSubmatch(re *regexp.Regexp, s string, n int) [][]string {
	var room slotRoom
	p := planOf(re)
	if slots, ok := p.all(s, n, true, room[:0]); ok {
		return collect(slots, p.slots, func(at int) []string { return cutAll(make([]string, p.slots/2), s, slots[at:]) })
	}
	return re.FindAllStringSubmatch(s, n)
}

// FindAllSubmatch is [regexp.Regexp.FindAllSubmatch].
func FindAllSubmatch(re *regexp.Regexp, b []byte, n int) [][][]byte {
	var room slotRoom
	p := planOf(re)
	if slots, ok := p.all(view(b), n, true, room[:0]); ok {
		return collect(slots, p.slots, func(at int) [][]byte { return cutAllBytes(b, slots[at:at+p.slots]) })
	}
	return re.FindAllSubmatch(b, n)
}

// FindAllStringSubmatchIndex is [regexp.Regexp.FindAllStringSubmatchIndex].
func FindAllStringSubmatchIndex(re *regexp.Regexp, s string, n int) [][]int {
	var room slotRoom
	p := planOf(re)
	if slots, ok := p.all(s, n, true, room[:0]); ok {
		return collect(slots, p.slots, func(at int) []int { return cloneSlots(slots[at : at+p.slots]) })
	}
	return re.FindAllStringSubmatchIndex(s, n)
}

// FindAllSubmatchIndex is [regexp.Regexp.FindAllSubmatchIndex].
func FindAllSubmatchIndex(re *regexp.Regexp, b []byte, n int) [][]int {
	return FindAllStringSubmatchIndex(re, view(b), n)
}

// Split is [regexp.Regexp.Split].
func Split(re *regexp.Regexp, s string, n int) []string {
	if n >= 0 || s == "" {
		return re.Split(s, n)
	}
	var room slotRoom
	slots, ok := planOf(re).all(s, n, false, room[:0])
	if !ok {
		return re.Split(s, n)
	}
	parts, done := make([]string, 0, len(slots)/2), 0
	for at := 0; at < len(slots); at += 2 {
		if slots[at+1] > 0 { // An empty match at the start cuts nothing off.
			parts = append(parts, s[done:slots[at]])
		}
		done = slots[at+1]
	}
	if len(slots) == 0 || slots[len(slots)-2] < len(s) { // Nor does one at the end.
		parts = append(parts, s[done:])
	}
	return parts
}
