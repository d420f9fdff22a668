// K-means with points as structs, a method for the distance, and square roots.
package main

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

type Point struct {
	Coords  []float64
	Cluster int
}

func (p Point) DistanceTo(q *Point) float64 {
	if len(p.Coords) != len(q.Coords) {
		panic("the dimensions differ")
	}
	var total float64
	for i := 0; i < len(p.Coords); i++ {
		total += (p.Coords[i] - q.Coords[i]) * (p.Coords[i] - q.Coords[i])
	}
	return math.Sqrt(total)
}

type Cluster struct {
	ID     int
	Centre Point
}

type Model struct{ Clusters []*Cluster }

func (m *Model) Closest(p Point) int {
	id, shortest := -1, math.MaxFloat64
	for _, cluster := range m.Clusters {
		if d := p.DistanceTo(&cluster.Centre); d < shortest {
			shortest = d
			id = cluster.ID
		}
	}
	return id
}

func (m *Model) Assign(points []Point) (changed bool) {
	for i := range points { // want reduce "vector kernel.*can win"
		if id := m.Closest(points[i]); id != points[i].Cluster {
			points[i].Cluster = id
			changed = true
		}
	}
	return changed
}

func (m *Model) Update(points []Point) {
	sizes := make([]float64, len(m.Clusters))
	for _, cluster := range m.Clusters { // want ordered
		cluster.Centre.Coords = make([]float64, len(points[0].Coords))
	}
	for _, p := range points {
		sizes[p.Cluster]++
		for j, x := range p.Coords {
			m.Clusters[p.Cluster].Centre.Coords[j] += x
		}
	}
	for i, cluster := range m.Clusters {
		for j := range cluster.Centre.Coords {
			cluster.Centre.Coords[j] /= sizes[i] // NaN if the cluster is empty
		}
	}
}

func main() {
	var points []Point
	for _, row := range load() {
		points = append(points, Point{Coords: row, Cluster: -1})
	}
	model := &Model{}
	for i := 0; i < 20; i++ {
		model.Clusters = append(model.Clusters, &Cluster{ID: i, Centre: points[i/2*2]})
	}
	for round := 0; round < 10 && model.Assign(points); round++ {
		model.Update(points)
	}
	for _, cluster := range model.Clusters { // want reduce
		fmt.Println(cluster.ID, cluster.Centre.Coords)
	}
}

func load() [][]float64 {
	data, _ := os.ReadFile(os.Args[1])
	var rows [][]float64
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n") { // want reduce
		var row []float64
		for _, cell := range strings.Split(line, ",") {
			x, _ := strconv.ParseFloat(cell, 64)
			row = append(row, x)
		}
		rows = append(rows, row)
	}
	return rows
}

//oracle:input points arg
//oracle:floats
