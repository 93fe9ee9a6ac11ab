//go:build wasip1

// Command standup is a chat command for bdx. Build it with:
//
//	GOOS=wasip1 GOARCH=wasm go build -o standup.wasm main.go
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"unsafe"
)

//go:wasmimport bdx call
func hostCall(request unsafe.Pointer, size uint32) (answerSize uint32)

//go:wasmimport bdx answer
func hostAnswer(into unsafe.Pointer)

type arguments struct {
	Project string `json:"project,omitempty"`
	Ready   bool   `json:"ready,omitempty"`
	Live    bool   `json:"live,omitempty"`
}

type count struct{ Total int }

// call calls one of the manifest's capabilities, and exits if bdx refuses.
func call[Result any](tool string, args arguments) Result {
	request, _ := json.Marshal(struct {
		Tool      string    `json:"tool"`
		Arguments arguments `json:"arguments"`
	}{tool, args})
	raw := make([]byte, hostCall(unsafe.Pointer(&request[0]), uint32(len(request))))
	hostAnswer(unsafe.Pointer(&raw[0]))

	var answer struct {
		Result Result
		Error  string
	}
	if err := json.Unmarshal(raw, &answer); err != nil {
		log.Fatal(err)
	}
	if answer.Error != "" {
		log.Fatal(answer.Error)
	}
	return answer.Result
}

func main() {
	log.SetFlags(0)
	var input struct{ User, Project string }
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Good morning, %s.\n", input.User)
	for _, p := range call[struct{ Projects []struct{ ID string } }]("projects.list", arguments{}).Projects {
		if input.Project == "" || input.Project == p.ID {
			ready := call[count]("issues.list", arguments{Project: p.ID, Ready: true})
			live := call[count]("dispatch.list", arguments{Project: p.ID, Live: true})
			fmt.Printf("%s: %d ready, %d with an agent\n", p.ID, ready.Total, live.Total)
		}
	}
}
