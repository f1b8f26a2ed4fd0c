package serde

import (
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/magicbyte/magicbyte/wire"
)

const (
	tableBuckets = 1024
	tableWays    = 4
)

// A table is a bounded cache whose readers take no lock. Each bucket is an
// immutable list, newest first, which a writer replaces whole.
type table[K comparable, V any] struct {
	buckets [tableBuckets]atomic.Pointer[slot[K, V]]
	mu      sync.Mutex // held by writers
	filling singleflight.Group
}

type slot[K comparable, V any] struct {
	key   K
	value *V
	next  *slot[K, V]
}

func (t *table[K, V]) get(hash uint32, key K) *V {
	for s := t.buckets[hash%tableBuckets].Load(); s != nil; s = s.next {
		if s.key == key {
			return s.value
		}
	}
	return nil
}

// put stores value under key, evicting the bucket's oldest entry if it is full.
func (t *table[K, V]) put(hash uint32, key K, value *V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	bucket := &t.buckets[hash%tableBuckets]
	head := &slot[K, V]{key: key, value: value}
	tail, n := head, 1
	for s := bucket.Load(); s != nil && n < tableWays; s = s.next {
		if s.key != key {
			tail.next = &slot[K, V]{key: s.key, value: s.value}
			tail, n = tail.next, n+1
		}
	}
	bucket.Store(head)
}

// fill returns the value under key, calling build once for all concurrent
// callers if there is none. build does no I/O, so nobody waits long.
func (t *table[K, V]) fill(hash uint32, key K, build func() (*V, error)) (*V, error) {
	v, err, _ := t.filling.Do(fmt.Sprint(key), func() (any, error) {
		if v := t.get(hash, key); v != nil {
			return v, nil
		}
		v, err := build()
		if err == nil {
			t.put(hash, key, v)
		}
		return v, err
	})
	return v.(*V), err
}

// A schemaKey is a wire.Ref in a form that is quick to compare.
type schemaKey struct{ id, high, low uint64 }

func idKey(id int32) schemaKey { return schemaKey{id: uint64(uint32(id))} }

func keyOf(ref *wire.Ref) schemaKey {
	if !ref.ByGUID {
		return idKey(ref.ID)
	}
	return schemaKey{1 << 32, binary.LittleEndian.Uint64(ref.GUID[:8]), binary.LittleEndian.Uint64(ref.GUID[8:])}
}

func (k schemaKey) hash() uint32 { return uint32(k.id^k.high) * 0x9e3779b1 >> 22 }

// leaseTime is how often the client is asked again about an answer that can
// change. It answers from its own cache, so this costs no request.
const leaseTime = 250 * time.Millisecond

// A lease marks a table entry that must be confirmed from time to time. A timer
// sets the mark, so that the warm path reads no clock.
type lease struct{ expired atomic.Bool }

// renew clears the mark, and sets it again later unless the entry is final.
func (l *lease) renew(final bool) {
	if l.expired.CompareAndSwap(true, false) && !final {
		time.AfterFunc(leaseTime, func() { l.expired.Store(true) })
	}
}

// start begins a new entry's lease.
func (l *lease) start(final bool) {
	l.expired.Store(true)
	l.renew(final)
}
