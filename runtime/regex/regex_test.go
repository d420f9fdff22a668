package regex

import (
	"bufio"
	"fmt"
	"go/constant"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/goroot"
	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// planned gives re its plan now, and returns it.
func planned(re *regexp.Regexp) *plan {
	p := newPlan(progOf(re), re.NumSubexp())
	plans[slotOf(p.prog)].Store(p)
	return p
}

// alike is reflect.DeepEqual, but slices must have the same capacity too, and the same in it.
func alike(a, b reflect.Value) bool {
	if a.Kind() != reflect.Slice {
		return a.Equal(b)
	}
	if a.IsNil() != b.IsNil() || a.Len() != b.Len() || a.Cap() != b.Cap() {
		return false
	}
	a, b = a.Slice(0, a.Cap()), b.Slice(0, b.Cap())
	for i := range a.Len() {
		if !alike(a.Index(i), b.Index(i)) {
			return false
		}
	}
	return true
}

// sameMatches compares the positions of all matches and their groups.
func sameMatches(t *testing.T, re *regexp.Regexp, p *plan, s string) {
	t.Helper()
	p.resting.Store(0)
	if got, want := FindAllStringSubmatchIndex(re, s, -1), re.FindAllStringSubmatchIndex(s, -1); !reflect.DeepEqual(got, want) {
		t.Fatalf("%#q in %q: got %v, want %v", re, s, got, want)
	}
}

// sameResults compares every function with its method.
func sameResults(t *testing.T, re *regexp.Regexp, p *plan, s, repl string, n int) {
	t.Helper()
	sameMatches(t, re, p, s)
	b, with := []byte(s), []byte(repl)
	if s == "" && n%2 == 0 {
		b = nil
	}
	for i, pair := range [][2]any{
		{MatchString(re, s), re.MatchString(s)},
		{Match(re, b), re.Match(b)},
		{FindString(re, s), re.FindString(s)},
		{Find(re, b), re.Find(b)},
		{FindStringIndex(re, s), re.FindStringIndex(s)},
		{FindIndex(re, b), re.FindIndex(b)},
		{FindStringSubmatch(re, s), re.FindStringSubmatch(s)},
		{new(Room).FindStringSubmatch(re, s), re.FindStringSubmatch(s)},
		{FindSubmatch(re, b), re.FindSubmatch(b)},
		{FindStringSubmatchIndex(re, s), re.FindStringSubmatchIndex(s)},
		{FindSubmatchIndex(re, b), re.FindSubmatchIndex(b)},
		{FindAllString(re, s, n), re.FindAllString(s, n)},
		{reflect.DeepEqual(new(Room).FindAllString(re, s, n), re.FindAllString(s, n)), true},
		{FindAll(re, b, n), re.FindAll(b, n)},
		{FindAllStringIndex(re, s, n), re.FindAllStringIndex(s, n)},
		{FindAllIndex(re, b, n), re.FindAllIndex(b, n)},
		{FindAllStringSubmatch(re, s, n), re.FindAllStringSubmatch(s, n)},
		{FindAllSubmatch(re, b, n), re.FindAllSubmatch(b, n)},
		{FindAllStringSubmatchIndex(re, s, n), re.FindAllStringSubmatchIndex(s, n)},
		{FindAllSubmatchIndex(re, b, n), re.FindAllSubmatchIndex(b, n)},
		{Split(re, s, n), re.Split(s, n)},
		{ReplaceAllString(re, s, repl), re.ReplaceAllString(s, repl)},
		{ReplaceAllLiteralString(re, s, repl), re.ReplaceAllLiteralString(s, repl)},
		{ReplaceAll(re, b, with), re.ReplaceAll(b, with)},
		{ReplaceAllLiteral(re, b, with), re.ReplaceAllLiteral(b, with)},
	} {
		if !alike(reflect.ValueOf(pair[0]), reflect.ValueOf(pair[1])) {
			t.Fatalf("%#q in %q, with %q and %d: result %d is %#v, want %#v", re, s, repl, n, i, pair[0], pair[1])
		}
	}
}

func pick(r *rand.Rand, list ...string) string { return list[r.IntN(len(list))] }

func randomPattern(r *rand.Rand, depth int) string {
	pattern := ""
	for range 1 + r.IntN(4) {
		atom := pick(r, "a", "a", "b", "ab", " ", "k", "é", "世", "1", `\n`, ".", "(?s:.)", `\d`, `\w`, `\S`, `\s`, `\W`, "[ab]", "[^a]", "[^é]", "[aé]",
			`\pL`, "(?i:k)", "(?i:é)", "(?i:ab)", `\x{fffd}`, `[^\x00-\x{10ffff}]`, `[\x80-\x{10ffff}]`)
		switch kind := r.IntN(10); {
		case kind == 0:
			atom = pick(r, "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", "(?:)", "()")
		case kind < 3 && depth > 0:
			atom = pick(r, "(", "(", "(?:", "(?P<x>") + randomPattern(r, depth-1) + ")"
		case kind < 5 && depth > 0:
			atom = pick(r, "(", "(?:") + randomPattern(r, depth-1) + "|" + pick(r, randomPattern(r, depth-1), randomPattern(r, 0), "") + ")"
		}
		pattern += atom + pick(r, "", "", "", "", "", "*", "+", "+", "?", "*?", "+?", "??", "{2}", "{2,}", "{0,2}", "{1,3}?")
	}
	return pattern
}

func randomText(r *rand.Rand) string {
	letters := []string{"a", "a", "b", " ", "1", "k", "K", "\u212a", "é", "É", "世", "\n", "\xff", "\xa9", "\xe4\xb8", "\ufffd"}
	letters = letters[:3+r.IntN(len(letters)-2)]
	text := ""
	for range r.IntN(1 + r.IntN(24)) {
		text += pick(r, letters...)
	}
	return text
}

// trial tries a random pattern on random texts, and reports whether it has a plan.
func trial(t *testing.T, r *rand.Rand) bool {
	re := regexp.MustCompile(pick(r, "", "", "^") + randomPattern(r, r.IntN(3)) + pick(r, "", "", "$"))
	p := planned(re)
	for range 12 {
		sameMatches(t, re, p, randomText(r))
	}
	sameResults(t, re, p, randomText(r), pick(r, "", "-", "<$1>", "$x$$${2}$"), r.IntN(6)-3)
	return p.start != nil
}

func TestRandomPatterns(t *testing.T) {
	const trials = 3000
	r, handled := rand.New(rand.NewPCG(1, 1)), 0
	for range trials {
		if trial(t, r) {
			handled++
		}
	}
	if handled < trials*3/4 {
		t.Errorf("only %d patterns of %d have a plan", handled, trials)
	}
}

func FuzzPatterns(f *testing.F) {
	for i, c := range everyday {
		f.Add(c.pattern, c.text, "$1", int64(i))
	}
	f.Fuzz(func(t *testing.T, pattern, text, repl string, seed int64) {
		if re, err := regexp.Compile(pattern); err == nil {
			sameResults(t, re, planned(re), text, repl, int(seed%4)-1)
		}
		trial(t, rand.New(rand.NewPCG(uint64(seed), uint64(len(pattern)<<8+len(text)))))
	})
}

// In each row of the library's tables, the first string is a pattern, and the others are texts and replacements.
func TestLibrarysCases(t *testing.T) {
	for _, file := range []string{"regexp/find_test.go", "regexp/all_test.go", "regexp/onepass_test.go"} {
		for _, row := range goroot.Rows(t, file) {
			var words []string
			for _, v := range row {
				if v.Kind() == constant.String {
					words = append(words, constant.StringVal(v))
				}
			}
			if words == nil {
				continue
			}
			if re, err := regexp.Compile(words[0]); err == nil {
				p := planned(re)
				for i, text := range words {
					sameResults(t, re, p, text, words[max(i-1, 0)], -1)
				}
			}
		}
	}
}

// The file has lists of quoted strings, each followed by the quoted patterns to try on them.
func TestLibrarysSearchCases(t *testing.T) {
	f, err := os.Open(goroot.Path(t, "regexp/testdata/re2-search.txt"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var texts []string
	inTexts, tried := false, 0
	for lines := bufio.NewScanner(f); lines.Scan(); {
		switch word, err := strconv.Unquote(lines.Text()); {
		case lines.Text() == "strings":
			texts, inTexts = nil, true
		case lines.Text() == "regexps":
			inTexts = false
		case err != nil:
		case inTexts:
			texts = append(texts, word)
		default:
			if re, err := regexp.Compile(word); err == nil {
				p := planned(re)
				for _, text := range texts {
					sameMatches(t, re, p, text)
					tried++
				}
			}
		}
	}
	if tried < 1000 {
		t.Errorf("only %d cases were found", tried)
	}
}

var everyday = []struct{ name, pattern, text string }{
	{"log", `^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+)[^"]*" (\d{3}) (\d+)`, `192.0.2.7 - - [01/Aug/2016:00:00:00 +0000] "GET /kalo/günra HTTP/1.1" 200 5123 "-" "client/1.0"`},
	{"lazy", `^(.*?) - (.*?) \[(.*?)\] "(.*)" (\d+)`, `192.0.2.7 - - [01/Aug/2016:00:00:00 +0000] "GET /kalo/günra HTTP/1.1" 200 5123`},
	{"address", `([\w.+-]+)@(\w+(?:\.\w+)+)`, "Please write about the missing parcel to first.last@example.com before Friday"},
	{"keywords", `(?i)\b(error|warn(?:ing)?|fatal)\b`, "2016-08-01 12:00:00 worker 12 has finished its queue with one Warning"},
	{"numbers", `(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})`, "2016-08-01 12:00:00 refused a connection from 192.0.2.17 port 4242"},
	{"letters", `(\pL+) (\pL+)$`, "Über den Wolken muß die Freiheit wohl grenzenlos sein"},
}

func TestEverydayPatternsNeedNoLibrary(t *testing.T) {
	if !imitate.Allowed {
		t.Skip("the library matches every pattern")
	}
	for _, c := range everyday {
		re := regexp.MustCompile(c.pattern)
		for i := 0; planOf(re) == nil; i++ {
			if i == 100*callsToReplace {
				t.Fatalf("%s gets no plan", c.name)
			}
		}
		groups := 0
		if allocations := testing.AllocsPerRun(10, func() { groups = len(new(Room).FindStringSubmatch(re, c.text)) }); allocations > 0 || groups == 0 {
			t.Errorf("%s: %v allocations, %d groups", c.name, allocations, groups)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	for _, pattern := range []string{`^(a+)+$`, `(a|aa)*c`, `^.*a.*a.*a.*c`, `(?:a?){30}a{30}c`, `^(?:aa|.)*$`} {
		re, text := regexp.MustCompile(pattern), strings.Repeat("a", 5000)+"b"
		p := planned(re)
		if _, result := p.first(text, true, nil); result != unknown {
			t.Errorf("%#q: the search did not give up", pattern)
		}
		sameMatches(t, re, p, text)
	}
}

func TestRegexpsThatChange(t *testing.T) {
	re, posix := regexp.MustCompile(`a|ab`), regexp.MustCompilePOSIX(`a|ab`)
	planned(posix)
	p, copied := planned(re), *re
	copied.Longest()
	if got := []string{FindString(re, "ab"), FindString(&copied, "ab"), FindString(posix, "ab")}; fmt.Sprint(got) != "[a ab ab]" {
		t.Errorf("got %v", got)
	}
	if err := re.UnmarshalText([]byte("b")); err != nil {
		t.Fatal(err)
	}
	sameResults(t, re, p, "ab", "", -1)
	for _, pattern := range []string{`^\x{d800}$`, `(a){0}b`, `(a*)*`, `(|a)+`} {
		re := regexp.MustCompile(pattern)
		for _, text := range []string{"\ufffd", "aab"} {
			sameResults(t, re, planned(re), text, "$1", -1)
		}
	}
}

func TestPatternsAreShared(t *testing.T) {
	var patterns Patterns
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			var pattern []byte // a view, as of a chunk
			for i := range 1000 {
				pattern = fmt.Appendf(pattern[:0], "^%d$", i%(2*maxPatterns))
				if i%7 == 0 {
					pattern[0] = '('
				}
				got, gotErr := patterns.MatchString(view(pattern), "3")
				if want, wantErr := regexp.MatchString(string(pattern), "3"); got != want || !reflect.DeepEqual(gotErr, wantErr) {
					t.Errorf("%s: got %v, %v", pattern, got, gotErr)
				}
			}
		})
	}
	all.Wait()
}

func BenchmarkSubmatch(b *testing.B) {
	for _, c := range everyday {
		re := regexp.MustCompile(c.pattern)
		b.Run(c.name+"/library", func(b *testing.B) {
			for b.Loop() {
				re.FindStringSubmatch(c.text)
			}
		})
		b.Run(c.name+"/plan", func(b *testing.B) {
			for b.Loop() {
				new(Room).FindStringSubmatch(re, c.text)
			}
		})
	}
}
