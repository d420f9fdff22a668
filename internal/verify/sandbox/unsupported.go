//go:build !linux || !(amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"runtime"
)

// A Sandbox cannot be had on this system.
type Sandbox struct{}

// New says so.
func New(string) (*Sandbox, error) {
	return nil, fmt.Errorf("this is %s/%s", runtime.GOOS, runtime.GOARCH)
}

// Run is never reached.
func (*Sandbox) Run(context.Context, Command) (*Result, error) { return nil, errors.ErrUnsupported }
