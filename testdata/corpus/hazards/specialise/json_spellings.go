// JSON calls are spelt in ways that another function might not take, or whose target is not as new as it looks.
//
//oracle:input events stdin
package main

import (
	"bufio"
	. "encoding/json"
	"fmt"
	"os"
	"strings"
)

type (
	text string
	node struct {
		User string
		Self *node `json:"value2"`
	}
	page[T any] struct{ Tags T }
	wrapper     struct{ *Decoder }
)

func both(line string) ([]byte, any) { return []byte(line), new(node) }

func parse[T any](line string) (v T) {
	Unmarshal([]byte(line), &v)
	return v
}

func main() {
	jsoncodec, true := "shadowed", 0
	var none *node
	for in := bufio.NewScanner(os.Stdin); true < 60 && in.Scan(); true++ { // want serial
		line := in.Text()
		var a, b node
		var p page[[]string]
		b.Self = &b
		fmt.Println(jsoncodec, Unmarshal(both(line)), Unmarshal(nil, &a), Unmarshal([]byte(line), nil), Unmarshal([]byte(line), none))
		fmt.Println((Unmarshal)([]byte(text(line)), &a), Unmarshal(RawMessage(line), &p), Unmarshal([]byte("{"), a))
		Unmarshal(
			[]byte(fmt.Sprintf(`{"value2":%s,"user":1}`, line)),
			&b,
		)
		wrapper{NewDecoder(strings.NewReader(line))}.Decode(&a)
		(*Decoder).Decode(NewDecoder(strings.NewReader(line)), &a)
		fmt.Println(a.User, b.User, b.Self == &b, p.Tags, parse[struct{ Action string }](line))
		//makeparallel:require
		for _, data := range [][]byte{must(Marshal(nil)), must(Marshal(1.5)), must(Marshal(true > 1)), must(Marshal(1 << true)), must(Marshal(p))} { // want reduce
			fmt.Printf("%s ", data)
		}
		fmt.Println(Marshal(&b))
		fmt.Println(Marshal(main))
	}
	defer NewEncoder(os.Stdout).Encode(none)
}

func must(data []byte, _ error) []byte { return data }
