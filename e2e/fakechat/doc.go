// Package fakechat stands in for chat services on loopback. A Receiver takes
// the alerts that bdx posts, and an App sends it commands and clicks.
package fakechat
