// Rushhour sums the traffic in a folder of gzip files by hour of the day.
package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func eachLine(path string, fn func(line string) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	defer z.Close()
	s := bufio.NewScanner(z)
	for s.Scan() { // want reduce "reduce: cars" "reduce: busiest"
		if err := fn(s.Text()); err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
	}
	return s.Err()
}

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func main() {
	var cars [7][24]int
	busiest := struct {
		station string
		cars    int
	}{}
	err := filepath.WalkDir(os.Args[1], func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || filepath.Ext(path) != ".gz" {
			return err
		}
		return eachLine(path, func(line string) error {
			f := strings.Split(line, ",")
			at, err := time.Parse("01/02/2006 15:04:05", f[0])
			if err != nil {
				return err
			}
			sum := 0
			for i := 2; i+2 < len(f); i += 3 {
				sum += atoi(f[i])
			}
			cars[at.Weekday()][at.Hour()] += sum
			if sum > busiest.cars {
				busiest.station, busiest.cars = f[1], sum
			}
			return nil
		})
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	for d, hours := range cars {
		fmt.Println(time.Weekday(d), hours)
	}
	fmt.Printf("%+v\n", busiest)
}

//oracle:input pems-gz arg
