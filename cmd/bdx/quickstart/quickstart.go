// Package quickstart holds off the garbage collector while the program that
// imports it starts. Over 900 packages build their tables before main, which sets
// off four collections that free almost nothing: a fifth of a CLI call's time.
//
// It imports little, and so is among the first to be initialised.
package quickstart

import (
	"runtime/debug"
	"time"
)

// A timer ends the pause, as a keeper never reaches main.
func init() {
	usual := debug.SetGCPercent(-1)
	time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(usual) })
}
