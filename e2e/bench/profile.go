package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"

	"bdx/e2e/harness"
)

var profile = flag.String("profile", "", "save to this `file` a CPU profile of bdx's first 8 s in the last figure that uses a runner")

func saveProfile(server *harness.Server) error {
	req, err := http.NewRequest(http.MethodGet, server.URL+"/debug/pprof/profile?seconds=8", nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+server.Token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("profile: %s: %s", resp.Status, data)
	}
	return os.WriteFile(*profile, data, 0o644)
}
