package harness

import (
	"flag"
	"testing"
)

// Main runs a package's tests, from its TestMain. Unless -parallel says
// otherwise it runs eight at a time, as they mostly wait.
func Main(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // m.Run parses the command line later
	m.Run()
}
