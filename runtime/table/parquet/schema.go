package parquet

import (
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A node is a value of the schema, without the groups that only wrap a list's
// elements or a map's entries.
type node struct {
	typ      *part.Type
	name     string          // its path, if it is a column of the table
	column   *parquet.Column // of a leaf
	children []*node         // as typ.Parts

	defined  int // the least definition level at which it is not null
	occupied int // of a list or map: the least at which it is not empty
	repeated int // of a list or map: the repetition level of each item but the first
}

// newNode returns nil for a group with no leaves, of which a file holds nothing.
func newNode(c *parquet.Column) *node {
	if c.Repeated() { // With no annotation around it, it is a list of itself.
		return newContainer(part.ListType, c.MaxDefinitionLevel()-1, c, newSingle(c))
	}
	return newSingle(c)
}

// newSingle makes the node of one occurrence of c.
func newSingle(c *parquet.Column) *node {
	if c.Leaf() {
		return &node{typ: meaningOf(c.Type()).typ, column: c, defined: c.MaxDefinitionLevel()}
	}
	logical := c.Type().LogicalType()
	if logical == nil || len(c.Columns()) != 1 || !c.Columns()[0].Repeated() {
		return newGroup(c)
	}
	item := c.Columns()[0]
	fields := item.Columns()
	if _, isMap := logical.Value.(*format.MapType); isMap && len(fields) == 2 {
		return newContainer(part.MapType, c.MaxDefinitionLevel(), item, newNode(fields[0]), newNode(fields[1]))
	}
	// The format's rules for older writers, whose repeated field is the element itself.
	if len(fields) != 1 || fields[0].Repeated() || item.Name() == "array" || item.Name() == c.Name()+"_tuple" {
		return newContainer(part.ListType, c.MaxDefinitionLevel(), item, newSingle(item))
	}
	return newContainer(part.ListType, c.MaxDefinitionLevel(), item, newNode(fields[0]))
}

func newContainer(kind part.TypeKind, defined int, item *parquet.Column, children ...*node) *node {
	n := &node{typ: &part.Type{Kind: kind}, children: children, defined: defined, occupied: item.MaxDefinitionLevel(), repeated: item.MaxRepetitionLevel()}
	for _, child := range children {
		if child == nil {
			return nil
		}
		n.typ.Parts = append(n.typ.Parts, child.typ)
	}
	return n
}

func newGroup(c *parquet.Column) *node {
	n := &node{typ: &part.Type{Kind: part.GroupType}, defined: c.MaxDefinitionLevel()}
	for _, field := range c.Columns() {
		if child := newNode(field); child != nil {
			n.children = append(n.children, child)
			n.typ.Parts, n.typ.Names = append(n.typ.Parts, child.typ), append(n.typ.Names, field.Name())
		}
	}
	if n.children == nil {
		return nil
	}
	return n
}

// flatten adds a group's members to the outline and to columns, each group before its own.
func flatten(group *node, prefix string, outline *part.Outline, columns []*node) []*node {
	if group == nil || group.typ.Kind != part.GroupType {
		return columns
	}
	for i, n := range group.children {
		n.name = prefix + group.typ.Names[i]
		outline.Names, outline.Types = append(outline.Names, n.name), append(outline.Types, n.typ)
		columns = flatten(n, n.name+".", outline, append(columns, n))
	}
	return columns
}
