package stage

import (
	"slices"
	"sync"
)

// This file is the shuffle of a piece that has tables. Its lanes commit straight to each rank's share of those, and
// a table that has become large stays on the ranks when the commit ends.

// An Emigrant is a table whose entries can stay on the ranks that own their lanes. Only Settle is called on the other ranks.
type Emigrant interface {
	// IsAway reports whether the entries are there.
	IsAway() bool
	// MayLeave reports whether they can be, and should, in a commit that has had so many rows. The next three then follow.
	MayLeave(lanes, rows int) bool
	// ShareID names the ranks' shares.
	ShareID() int
	// Settle points the lanes to this rank's share. The result is held while they run.
	Settle(id, lanes int) sync.Locker
	// Leave moves the entries to the shares, unless they are there.
	Leave(id int)
	// Return ends the commit, and brings the entries to rank 0 if they are fewer than so many.
	Return(many int)
}

// rejoins reports whether the lanes have gone to the ranks on which an earlier commit left a table.
func (c *keyedCommitter[K, R, S]) rejoins() bool {
	if c.exchange != nil && slices.ContainsFunc(c.piece.tables, Table.IsAway) {
		c.leave()
	}
	return c.away.Load()
}

// shareIDs returns the ID of each table's shares, or false if one of them is to stay on rank 0.
func (c *keyedCommitter[K, R, S]) shareIDs(rows int) (ids []int, ok bool) {
	for _, t := range c.piece.tables {
		if !t.MayLeave(len(c.slots), rows) {
			return nil, false
		}
		ids = append(ids, t.ShareID())
	}
	return ids, true
}

// settle makes this rank's lanes commit to its shares of the tables, if there are any.
func (c *keyedCommitter[K, R, S]) settle(ids []int) {
	c.shares = c.shares[:0]
	for i, t := range c.piece.tables {
		c.shares, c.growth.large = append(c.shares, t.Settle(ids[i], len(c.slots))), true
	}
}
