//go:build wasip1

// Command guest does what its input's text says, to try each limit of the sandbox.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"
)

//go:wasmimport bdx call
func hostCall(request unsafe.Pointer, size uint32) uint32

//go:wasmimport bdx answer
func hostAnswer(into unsafe.Pointer)

func call(tool string) string { return send(`{"tool":"` + tool + `","arguments":{"a":1}}`) }

func send(text string) string {
	request := []byte(text)
	answer := make([]byte, hostCall(unsafe.Pointer(&request[0]), uint32(len(request))))
	hostAnswer(unsafe.Pointer(&answer[0]))
	return string(answer)
}

var kept [][]byte

func main() {
	var input struct{ Text string }
	_ = json.NewDecoder(os.Stdin).Decode(&input)
	verb, rest, _ := strings.Cut(input.Text, " ")
	n, _ := strconv.Atoi(rest)
	switch verb {
	case "pad":
		fmt.Print(send(fmt.Sprintf("%-*s", n, `{"tool":"dispatch.file","arguments":{}}`)))
	case "print":
		fmt.Print(strings.Repeat("x", n))
	case "repeat":
		for range n {
			call("dispatch.file")
		}
	case "call":
		fmt.Print(call(rest))
	case "look":
		_, err := os.ReadDir(rest)
		fmt.Print(len(os.Environ()), " variables, folder readable: ", err == nil)
	case "fail":
		fmt.Fprintln(os.Stderr, rest)
		os.Exit(3)
	case "spin":
		for {
		}
	case "grow":
		for range 10 {
			kept = append(kept, make([]byte, 10<<20))
		}
	case "shout":
		for {
			fmt.Println("more")
		}
	case "nag":
		for {
			call(rest)
		}
	}
}
