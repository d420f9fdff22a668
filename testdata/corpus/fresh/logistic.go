// Logistic fits a logistic regression by gradient descent.
package main

import (
	"bufio"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"
	"strings"
)

type Vec []float64

func (a Vec) Dot(b Vec) (s float64) {
	for i := range a {
		s += a[i] * b[i]
	}
	return s
}

type Model struct {
	W    Vec
	Bias float64
}

func (m *Model) Predict(x Vec) float64 { return 1 / (1 + math.Exp(-m.W.Dot(x)-m.Bias)) }

func (m *Model) Step(X []Vec, y []float64, rate float64) float64 {
	grad := make(Vec, len(m.W))
	var gb, loss float64
	for i, x := range X { // want ordered
		p := m.Predict(x)
		loss -= y[i]*math.Log(p+1e-12) + (1-y[i])*math.Log(1-p+1e-12)
		for j := range x {
			grad[j] += (p - y[i]) * x[j]
		}
		gb += p - y[i]
	}
	n := float64(len(X))
	for j := range m.W { // want reduce
		m.W[j] -= rate * grad[j] / n
	}
	m.Bias -= rate * gb / n
	return loss / n
}

func load(name string) (X []Vec, y []float64) {
	f, err := os.Open(name)
	if err != nil {
		log.Fatalln(err)
	}
	defer f.Close()
	for s := bufio.NewScanner(f); s.Scan(); { // want reduce "reduce: X and y"
		var row Vec
		for _, cell := range strings.Split(s.Text(), ",") {
			v, _ := strconv.ParseFloat(cell, 64)
			row = append(row, v)
		}
		label := 0.0
		if row[0] > 0 {
			label = 1
		}
		X, y = append(X, row[1:]), append(y, label)
	}
	return
}

func main() {
	log.SetFlags(0)
	X, y := load(os.Args[1])
	m := Model{W: make(Vec, len(X[0]))}
	for epoch := 1; epoch <= 5; epoch++ {
		loss := m.Step(X, y, 0.1)
		if epoch%5 == 0 {
			fmt.Println("epoch", epoch, "loss", loss)
		}
	}
	fmt.Printf("%.5f\n", m.W)
}

//oracle:input points arg
//oracle:floats
