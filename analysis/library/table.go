package library

import (
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

//go:embed table.txt
var tableText string

var table = parse(tableText)

// dynamicOwner stands in the table for the values that described functions make.
const dynamicOwner = "interface"

type parsedTable struct {
	lines  map[lineKey]*line
	order  []lineKey
	traits map[trait]bool
}

// A trait is something that the table says of a whole package.
type trait struct{ word, path string }

type lineKey struct{ path, receiver, name string }

type line struct {
	*Func
	module    *module // nil in the standard library and the runtime
	otherwise *line   // for other versions of the module
}

// A module is a range of versions whose source was read.
type module struct{ path, first, last string }

// holdsAt reports whether a version is in the range. A nil range is that of the standard library.
func (m *module) holdsAt(version string) bool {
	if m == nil {
		return version == ""
	}
	return semver.Compare(m.first, version) <= 0 && semver.Compare(version, m.last) <= 0
}

// An Entry is one function that the table names.
type Entry struct {
	Path, Receiver, Name string
	Standard             bool
	*Func
}

// Entries yields the functions that the table names, in its order.
func Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, k := range table.order {
			l := table.lines[k]
			standard := l.module == nil && !strings.HasPrefix(k.path, Runtime)
			if k.path != dynamicOwner && !yield(Entry{k.path, k.receiver, k.name, standard, l.Func}) {
				return
			}
		}
	}
}

// parse panics on a mistake, since the table is part of the compiler.
func parse(text string) *parsedTable {
	t := &parsedTable{lines: map[lineKey]*line{}, traits: map[trait]bool{}}
	var current *module
	for row := range strings.Lines(text) {
		names, properties, _ := strings.Cut(row, " : ")
		switch fields := strings.Fields(names); {
		case len(fields) == 0 || strings.HasPrefix(row, "#"):
		case fields[0] == "module":
			current = &module{fields[1], fields[2], fields[3]}
		case properties == "" && slices.Contains([]string{"stateless", "container", "sorter"}, fields[0]):
			for _, path := range fields[1:] {
				t.traits[trait{fields[0], path}] = true
			}
		default:
			if err := t.add(current, fields[0], fields[1:], strings.Fields(properties)); err != nil {
				panic(fmt.Sprintf("library table: %s: %v", names, err))
			}
		}
	}
	return t
}

func (t *parsedTable) add(in *module, owner string, names, properties []string) error {
	l := &line{Func: Plain(), module: in}
	l.Standard = in == nil
	if len(properties) == 0 {
		return fmt.Errorf("no properties; write pure")
	}
	for _, word := range properties {
		if err := l.set(word); err != nil {
			return err
		}
	}
	path, receiver := strings.Replace(owner, "runtime:", Runtime, 1), ""
	if in != nil && !strings.HasPrefix(path, in.path) {
		return fmt.Errorf("not in module %s", in.path)
	}
	// The last element of a module's path may have a dot of its own, as yaml.v3 does.
	if dot := strings.LastIndexByte(path, '.'); dot > strings.LastIndexByte(path, '/') && (in == nil || dot >= len(in.path)) {
		path, receiver = path[:dot], path[dot+1:]
	}
	for _, name := range names {
		k := lineKey{path, receiver, name}
		earlier := t.lines[k]
		if earlier == nil {
			t.order = append(t.order, k)
		} else if earlier.module == in {
			return fmt.Errorf("%s has two lines", name)
		}
		t.lines[k] = &line{l.Func, in, earlier}
	}
	return nil
}

// GuaranteeNames and HazardNames give the table's word for each property.
var (
	GuaranteeNames = map[string]Guarantee{
		"fresh": Fresh, "new": New, "total": Total, "constant": Constant, "shallow": Shallow, "exits": Exits,
		"outlined": Outlined, "modest": Modest, "advances": Advances, "sealed": Sealed, "receiver": Receiver,
		"picks": Picks,
	}
	HazardNames = map[string]Hazard{
		"keeps": Keeps, "formats": Formats, "hidden": Hidden, "global": Global, "lends": Lends, "wears": Wears,
		"quotes": Quotes, "world": World, "stdin": Stdin, "logs": Logs, "quits": Quits, "syncs": Syncs, "starts": Starts,
		"caller": Caller, "sourced": Sourced, "endless": Endless, "drains": Drains, "product": Product, "adds": Adds,
		"adjusts": Adjusts, "recalls": Recalls,
	}
)

func (f *Func) set(word string) error {
	key, value, _ := strings.Cut(word, "=")
	n, err := strconv.Atoi(value)
	sets := map[string]*Args{"writes": &f.Writes, "uses": &f.Uses, "fills": &f.Fills, "sized": &f.Sized, "drops": &f.Drops}
	switch {
	case sets[key] != nil:
		*sets[key] |= Arg(n)
		return err
	case key == "cost":
		f.Cost = float64(n)
		return err
	case key == "invokes":
		f.Invokes = append(f.Invokes, Invocation{Deep: true, Method: value})
	case key == "role":
		f.Role = Role(value)
	case key == "special":
		f.Special = Special(value)
	case key == "fast":
		path, name, _ := strings.Cut(value, ".")
		f.Fast = Name{Runtime + path, name}
	case GuaranteeNames[word] != 0:
		f.Guarantees |= GuaranteeNames[word]
	case HazardNames[word] != 0:
		f.Allow(HazardNames[word])
	case word != "pure":
		return fmt.Errorf("unknown property %q", word)
	}
	return nil
}
