// Package yamlcheck reads hand-written YAML strictly, with errors that give a place and a remedy.
//
// A reader walks the [Value]s of a [Document] and asks for the shape that it expects. A value of
// another shape records an error and yields zero, so one pass reports every mistake in the file.
package yamlcheck

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Limits far above any real description. They stop a data file given by mistake, and aliases that multiply.
const (
	MaxBytes  = 1 << 20
	maxDepth  = 32
	maxValues = 200_000
	maxErrors = 10
)

// A Document is one parsed file and the errors found in it so far.
type Document struct {
	name     string
	root     *yaml.Node
	problems []problem
}

type problem struct {
	pos     token.Position
	message string
}

// Read parses the file at path, which errors name as given.
func Read(path string) (*Document, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse parses text, which must hold at most one YAML document.
func Parse(name string, text []byte) (*Document, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than %d KiB, so it is no description; check the file's name", name, MaxBytes>>10)
	}
	d := &Document{name: name, root: &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: 1, Column: 1}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for first := true; ; first = false {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			break
		} else if err != nil {
			return nil, syntaxError(name, err)
		}
		if top := (Value{d, document.Content[0]}); first {
			d.root = top.node
		} else if !top.IsNull() {
			top.Errorf("a second YAML document starts here; remove the --- line")
		}
	}
	budget := maxValues
	d.measure(d.root, 0, &budget)
	if err := d.Err(); err != nil {
		return nil, err
	}
	return d, nil
}

var syntaxLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(name string, err error) error {
	line, message := "1", err.Error()
	if m := syntaxLine.FindStringSubmatch(message); m != nil {
		line, message = cmp.Or(m[1], line), message[len(m[0]):]
	}
	return fmt.Errorf("%s:%s: not valid YAML: %s; indent with spaces, and quote values that start with * or hold any of : # , { [", name, line, message)
}

// measure follows aliases as a reader would, so it also finds one that contains itself.
func (d *Document) measure(n *yaml.Node, depth int, budget *int) bool {
	*budget--
	switch {
	case depth > maxDepth:
		Value{d, n}.Errorf("nested more than %d deep; write the values out plainly", maxDepth)
		return false
	case *budget < 0:
		Value{d, n}.Errorf("more than %d values once aliases are expanded; write the values out plainly", maxValues)
		return false
	case n.Kind == yaml.AliasNode:
		return d.measure(n.Alias, depth+1, budget)
	}
	for _, child := range n.Content {
		if !d.measure(child, depth+1, budget) {
			return false
		}
	}
	return true
}

// Root returns the top value, which is null in an empty file.
func (d *Document) Root() Value { return Value{d, d.root} }

// Errorf records an error at pos.
func (d *Document) Errorf(pos token.Position, format string, args ...any) {
	if p := (problem{pos, fmt.Sprintf(format, args...)}); len(d.problems) < 100*maxErrors && !slices.Contains(d.problems, p) {
		d.problems = append(d.problems, p)
	}
}

// Err returns the first few recorded errors, one to a line in file order, or nil.
func (d *Document) Err() error {
	if len(d.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(d.problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.pos.Line, b.pos.Line), cmp.Compare(a.pos.Column, b.pos.Column))
	})
	var lines []string
	for _, p := range d.problems[:min(len(d.problems), maxErrors)] {
		lines = append(lines, p.pos.String()+": "+p.message)
	}
	return errors.New(strings.Join(lines, "\n"))
}
