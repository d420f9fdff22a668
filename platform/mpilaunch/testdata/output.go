// Output writes a file in the way that its second argument names. A third is the most bytes that a file may have.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"syscall"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// records never flushes, so the file shows what the buffer had passed on.
func records(lines *bufio.Scanner) {
	w := csv.NewWriter(os.Stdout)
	w.Comma = ';'
	check(w.Write([]string{"place", "reading"}))
	for lines.Scan() {
		place, reading, found := strings.Cut(lines.Text(), ";")
		if !found {
			log.Println("odd line")
			w.Comma = ','
			continue
		}
		check(w.Write([]string{strings.ToUpper(place) + ";", reading}))
	}
}

// buffered shows at which line it has stopped.
func buffered(lines *bufio.Scanner) {
	w := bufio.NewWriterSize(os.Stdout, 1000)
	for lines.Scan() {
		if _, err := fmt.Fprintf(w, "%q\n", lines.Text()); err != nil {
			break
		}
	}
	lines.Scan()
	fmt.Fprintln(os.Stderr, lines.Text(), w.Buffered(), w.Flush())
}

func printed(lines *bufio.Scanner) {
	n := 0
	for lines.Scan() {
		fmt.Printf("%q\n", strings.ToLower(lines.Text()))
		n++
	}
	fmt.Println(n)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 3 {
		most, err := strconv.ParseUint(os.Args[3], 10, 64)
		check(err)
		check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: most, Max: most}))
	}
	f, err := os.Open(os.Args[1])
	check(err)
	switch os.Args[2] {
	case "records":
		records(bufio.NewScanner(f))
	case "buffered":
		buffered(bufio.NewScanner(f))
	case "printed":
		printed(bufio.NewScanner(f))
	}
}
