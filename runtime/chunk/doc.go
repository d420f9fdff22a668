// Package chunk holds slices and groups in blocks, within the memory budget.
//
// A [List] stands for a slice that is only appended to and ranged over, and
// [Groups] for a map of such slices. Rows that do not fit the budget are
// encoded by a [Codec] and spilled to scratch files.
//
// Whoever makes a block while the budget is full spills that block. So the
// oldest rows stay in memory, which is the best choice for passes in order, and
// no goroutine ever moves rows that another is using.
//
// Failures of the scratch disk end the process with a message. They are never
// panics, which a script could recover from and carry on with rows missing.
package chunk
