package table

import "time"

type progress struct{}

func (p *progress) begin(string)                {}
func (p *progress) add(*outcome, time.Duration) {}
func (p *progress) end()                        {}
