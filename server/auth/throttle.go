package auth

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"bdx/models"
)

// Keys share a fixed number of buckets. That bounds memory and, unlike in a
// cache, a flood of new keys cannot push out the count of an old one.
const buckets = 1 << 16

var bucketSeed = maphash.MakeSeed()

// Limiter holds a token bucket for each key. Its zero value is ready to use.
type Limiter struct {
	// Servers, if set, counts the servers that share the limit equally.
	Servers  func() int
	byBucket sync.Map // bucket to *rate.Limiter
}

// Allow takes one of key's burst tokens, which come back one at a time.
func (l *Limiter) Allow(key string, burst int, every time.Duration) bool {
	limiter, _ := l.byBucket.LoadOrStore(bucket(key), rate.NewLimiter(rate.Every(every), burst))
	cost := 1
	if l.Servers != nil {
		cost = min(l.Servers(), burst)
	}
	return limiter.(*rate.Limiter).AllowN(time.Now(), cost)
}

// Network returns the key by which to limit an IP address.
func Network(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String() // one subscriber has all of these
	}
	return address
}

// Throttle limits attempts to sign in. Its zero value is ready to use.
type Throttle struct{ addresses, accounts Limiter }

// Share divides the allowance among as many servers as there are at the time.
func (t *Throttle) Share(servers func() int) {
	t.addresses.Servers, t.accounts.Servers = servers, servers
}

// Address counts an attempt from an IP address, or returns RateLimited.
func (t *Throttle) Address(address string) error {
	return attempt(&t.addresses, Network(address), 30, 6*time.Second)
}

// Account counts an attempt on a name, known or not, or returns RateLimited.
func (t *Throttle) Account(name string) error { return attempt(&t.accounts, name, 10, time.Minute) }

// Forgive forgets the attempts on a name, once its owner has proved themselves.
func (t *Throttle) Forgive(name string) { t.accounts.byBucket.Delete(bucket(name)) }

func attempt(l *Limiter, key string, burst int, every time.Duration) error {
	if !l.Allow(key, burst, every) {
		return models.Errorf(models.RateLimited, "too many attempts to sign in; try again in a minute")
	}
	return nil
}

func bucket(key string) uint64 { return maphash.String(bucketSeed, key) % buckets }
