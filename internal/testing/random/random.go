// Package random writes valid serial scripts and damaged inputs at random, to test the compiler with.
//
// A script always ends, and its behaviour depends only on its input: it prints nothing in map order,
// and does nothing that the language leaves open. Most of its loops can be made parallel, and
// some hide a hazard. It reads standard input, or the file named by $INPUT, which must be the same.
package random

import (
	"fmt"
	"go/format"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/testing/source"
	"github.com/makeparallel/makeparallel/internal/testing/template"
)

// A Script is a program and the format of the input that it expects.
type Script struct {
	Source string
	Format Format
}

type generator struct {
	*rand.Rand
	format   Format
	names    int
	top      []string // declarations
	buffered bool     // output goes through the writer out
	stdin    bool     // standard input is still unread
	// Reads of package variables that earlier loops left behind.
	global scope
	// What the passes so far have loaded.
	hasRows, hasGroups bool
}

// New returns the script for a seed.
func New(seed uint64) Script {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), stdin: true}
	g.format = []Format{CSV, CSV, CSV, CSV, CSV, CSV, JSON, Gzip}[g.IntN(8)]
	g.buffered = g.chance(25)

	var body string
	var local scope
	for i := range 1 + g.IntN(3) {
		body += g.pass(i == 0, &local)
	}
	body += g.coda(seed)
	if strings.Contains(body, "groups") {
		body = "groups := map[string][]record{}\n" + body
	}
	if strings.Contains(body, "rows") {
		body = "var rows []record\n" + body
		if !g.hasRows || g.chance(30) {
			body += g.println("len(rows)")
		}
	}
	g.top = append(g.top, "func run() error {\n"+body+"return nil\n}")
	start := ""
	if g.buffered {
		g.top = append(g.top, "var out = bufio.NewWriter(os.Stdout)")
		start += "defer out.Flush()\n"
	}
	if g.chance(50) {
		start += "log.SetFlags(log.Lshortfile)\n"
	}
	if g.chance(20) {
		start += "defer func() {\n" + g.println(`"recovered:", recover()`) + "}()\n"
	}
	g.top = append(g.top, "func main() {\n"+start+"if err := run(); err != nil {\n"+
		g.pick("log.Fatal(err)\n", g.println(`"error:", err`))+"}\n}")

	text := strings.Join(g.top, "\n\n")
	for added := map[string]bool{}; ; {
		before := len(added)
		for _, name := range slices.Sorted(maps.Keys(helpers)) {
			if !added[name] && mentions(text, name) {
				added[name], text = true, helpers[name]+"\n\n"+text
			}
		}
		if len(added) == before {
			break
		}
	}
	parser, done := source.Parser()
	defer done()
	mended, err := source.Mend(parser, "package main\n\n"+text)
	if err != nil {
		panic(fmt.Sprintf("seed %d gives an invalid script: %v\n%s", seed, err, text))
	}
	formatted, _ := format.Source(mended.Main.Files[0].Text) // Mend has parsed it
	return Script{string(formatted), g.format}
}

func mentions(text, name string) bool {
	for at := 0; ; at++ {
		i := strings.Index(text[at:], name)
		if i < 0 {
			return false
		}
		at += i
		if (at == 0 || !isWord(text[at-1])) && (at+len(name) == len(text) || !isWord(text[at+len(name)])) {
			return true
		}
	}
}

func isWord(c byte) bool { return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) name(base string) string {
	g.names++
	return base + strconv.Itoa(g.names)
}

var placeholder = regexp.MustCompile(`\$[A-Za-z]`)

// expand fills in a text of package template, in which $x is whatever fill gives for x.
func (g *generator) expand(text string, fill func(byte) string) string {
	if text = template.Choose(g.Rand, text); template.HasNames(text) {
		text = template.Name(text, g.name(""))
	}
	return placeholder.ReplaceAllStringFunc(text, func(m string) string { return fill(m[1]) })
}

func (g *generator) println(args string) string {
	if g.buffered {
		return "fmt.Fprintln(out, " + args + ")\n"
	}
	return "fmt.Println(" + args + ")\n"
}
