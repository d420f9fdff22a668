package yamlcheck

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/makeparallel/makeparallel/internal/suggest"
)

// A Value is a scalar, list or mapping in a document.
type Value struct {
	doc  *Document
	node *yaml.Node
}

// An Entry is one key of a mapping.
type Entry struct {
	Name       string
	Key, Value Value
}

func (v Value) child(i int) Value {
	n := v.node.Content[i]
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{v.doc, n}
}

// Pos returns where the value starts.
func (v Value) Pos() token.Position {
	return token.Position{Filename: v.doc.name, Line: v.node.Line, Column: v.node.Column}
}

// Errorf records an error at the value.
func (v Value) Errorf(format string, args ...any) { v.doc.Errorf(v.Pos(), format, args...) }

// IsNull reports whether the value is absent, ~ or null.
func (v Value) IsNull() bool { return v.node.Kind == yaml.ScalarNode && v.node.Tag == "!!null" }

// IsMap reports whether the value is a mapping.
func (v Value) IsMap() bool { return v.node.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.node.Kind == yaml.SequenceNode }

// Want records that the value is not the kind of thing described.
func (v Value) Want(what string) {
	found := fmt.Sprintf("%.40q", v.node.Value)
	switch {
	case v.IsMap():
		found = "a mapping"
	case v.IsList():
		found = "a list"
	case v.node.Value == "" && v.IsNull():
		found = "nothing"
	}
	v.Errorf("want %s, found %s", what, found)
}

// Entries returns a mapping's entries in the order written. Null is an empty mapping; a repeated key is an error.
func (v Value) Entries() []Entry {
	if !v.IsMap() {
		if !v.IsNull() {
			v.Want("lines of the form key: value")
		}
		return nil
	}
	var entries []Entry
	lines := map[string]int{}
	for i := 0; i < len(v.node.Content); i += 2 {
		key := v.child(i)
		if key.node.Kind != yaml.ScalarNode {
			key.Want("a name")
		} else if line := lines[key.node.Value]; line > 0 {
			key.Errorf("key %q is already given on line %d; keep one", key.node.Value, line)
		} else {
			lines[key.node.Value] = key.node.Line
			entries = append(entries, Entry{key.node.Value, key, v.child(i + 1)})
		}
	}
	return entries
}

// Fields calls the function for each key of a mapping, in the order written. Any other key is an error.
func (v Value) Fields(fields map[string]func(Value)) {
	for _, entry := range v.Entries() {
		if read := fields[entry.Name]; read != nil {
			read(entry.Value)
		} else {
			entry.Key.Errorf("unknown key %q; %s", entry.Name, suggest.Remedy(entry.Name, slices.Sorted(maps.Keys(fields))))
		}
	}
}

// List returns a list's items. Any other value is a list of one.
func (v Value) List() []Value {
	if !v.IsList() {
		return []Value{v}
	}
	items := make([]Value, len(v.node.Content))
	for i := range items {
		items[i] = v.child(i)
	}
	return items
}

// Text returns a scalar as it was written, so that NULL, no and 007 stay text.
func (v Value) Text() string {
	if v.node.Kind != yaml.ScalarNode || v.IsNull() && v.node.Value == "" {
		v.Want("text")
		return ""
	}
	return v.node.Value
}

// Texts returns the text of each item of List.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.List() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Bool returns true or false.
func (v Value) Bool() bool {
	var b bool
	if v.IsNull() || v.node.Decode(&b) != nil {
		v.Want("true or false")
	}
	return b
}

// Int returns a decimal integer from least to most.
func (v Value) Int(least, most int) int {
	n, err := strconv.Atoi(v.node.Value)
	if err != nil || n < least || n > most {
		v.Want(fmt.Sprintf("a whole number from %d to %d", least, most))
		return 0
	}
	return n
}

// OneOf returns the value, which must be one of the choices.
func (v Value) OneOf(choices ...string) string {
	text := v.Text()
	if slices.Contains(choices, text) {
		return text
	}
	if v.node.Kind == yaml.ScalarNode && (text != "" || !v.IsNull()) {
		v.Errorf("unknown value %q; %s", text, suggest.Remedy(text, choices))
	}
	return ""
}
