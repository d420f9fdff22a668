// Gives each reading to the least loaded of four workers, from a heap of indices whose Pop returns the worker.
package main

import (
	"bufio"
	"container/heap"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type worker struct{ load int }

var workers [4]worker

type queue []int

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(int)) }
func (q *queue) Pop() any {
	i := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return &workers[i]
}

func main() {
	q := &queue{}
	sum := 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want ordered
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		heap.Push(q, len(name)%4)
		heap.Pop(q).(*worker).load += int(v)
		sum += workers[len(name)%4].load
	}
	fmt.Println(sum)
}
