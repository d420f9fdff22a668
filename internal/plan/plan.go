// Package plan describes what the compiler decided for each loop of a script.
package plan

// A Plan is what the generated code does.
type Plan struct{}

// Text returns the plan for people to read.
func (p *Plan) Text() string { return "" }
