package runner_test

import (
	"testing"

	"bdx/e2e/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
