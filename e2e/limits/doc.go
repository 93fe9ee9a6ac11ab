// Package limits tries the limits that the manual states, on a built server
// whose memory is capped.
package limits
