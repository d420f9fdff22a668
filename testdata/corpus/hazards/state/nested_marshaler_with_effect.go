// Prints each reading as JSON, with a serial number from a field whose MarshalJSON counts its uses.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
)

type serial struct{ n int }

func (s *serial) MarshalJSON() ([]byte, error) {
	s.n++
	return []byte(strconv.Itoa(s.n)), nil
}

type envelope struct {
	Source string
	Seq    serial
}

func main() {
	env := &envelope{Source: "stdin"}
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want serial
		head, _ := json.Marshal(env)
		fmt.Println(string(head), sc.Text())
	}
}
