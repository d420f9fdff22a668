// Reader fills a variable through its own reading functions.
package main

import (
	"fmt"
	"os"
	"strings"
)

type row struct {
	first string
	cells []string
}

var rows []row

var separator = strings.TrimSpace(" , ")

func listParts(paths []string) ([]string, error) { return paths, nil }

func readPart(path string) ([]row, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var found []row
	for _, line := range strings.Fields(string(text)) {
		cells := strings.Split(line, ",")
		found = append(found, row{cells[0], cells[1:]})
	}
	return found, nil
}

func main() {
	fmt.Println(len(rows), separator)
	for _, r := range rows {
		fmt.Println(r.first, len(r.cells))
	}
}
