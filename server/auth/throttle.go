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

// Throttle limits attempts to sign in. Its zero value is ready to use.
type Throttle struct{ addresses, accounts limiters }

// Address counts an attempt from an IP address, or returns RateLimited.
func (t *Throttle) Address(address string) error {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		address = netip.PrefixFrom(ip, 64).Masked().String() // one subscriber has all of these
	}
	return t.addresses.take(address, 30, 6*time.Second)
}

// Account counts an attempt on a name, known or not, or returns RateLimited.
func (t *Throttle) Account(name string) error { return t.accounts.take(name, 10, time.Minute) }

// Forgive forgets the attempts on a name, once its owner has proved themselves.
func (t *Throttle) Forgive(name string) { t.accounts.Delete(bucket(name)) }

type limiters struct{ sync.Map } // bucket to *rate.Limiter

func (l *limiters) take(key string, burst int, every time.Duration) error {
	limiter, _ := l.LoadOrStore(bucket(key), rate.NewLimiter(rate.Every(every), burst))
	if !limiter.(*rate.Limiter).Allow() {
		return models.Errorf(models.RateLimited, "too many attempts to sign in; try again in a minute")
	}
	return nil
}

func bucket(key string) uint64 { return maphash.String(bucketSeed, key) % buckets }
