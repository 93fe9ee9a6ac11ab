// Package e2e tests the built bdx binary from outside: through its API, its
// CLI and Temporal's tools, against a runner on loopback.
package e2e
