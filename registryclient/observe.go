package registryclient

import (
	"context"
	"log/slog"
	"time"
)

// An EventKind says what an [Event] reports. Its value suits a metric's label.
type EventKind string

// The kinds of event.
const (
	// EventRequest is one HTTP request that has ended, well or not.
	EventRequest EventKind = "request"
	// EventCacheHit is a call answered from memory. Err is set for a remembered refusal.
	EventCacheHit EventKind = "cache_hit"
	// EventCacheMiss is a call that waits for the registry.
	EventCacheMiss EventKind = "cache_miss"
	// EventStale is a call given an answer that is past its time, or is from a
	// snapshot and not yet confirmed.
	EventStale EventKind = "stale"
	// EventRefreshFailed is a failure to renew or confirm such an answer.
	EventRefreshFailed EventKind = "refresh_failed"
	// EventOutageBegan is the first call that no URL answered.
	EventOutageBegan EventKind = "outage_began"
	// EventOutageEnded is the first answer after that.
	EventOutageEnded EventKind = "outage_ended"
)

// An Event is something that a [Client] did. It holds no credentials.
type Event struct {
	_    struct{}
	Kind EventKind
	// Call is the [Client] method behind the event, such as "SchemaByID".
	Call    string
	Subject string // for the events about caches, where the call has one
	ID      int32  // likewise

	Method, URL string        // of a request
	Status      int           // of a request; 0 if there was no reply
	Duration    time.Duration // of a request, or of the outage that ended
	Err         error
}

// WithObserver calls observe for each [Event]. It runs on the goroutine that
// did the work, so it must be quick and safe for concurrent use.
func WithObserver(observe func(Event)) Option {
	return option(observe != nil, "WithObserver needs a function", func(s *settings) { s.observers = append(s.observers, observe) })
}

// WithLogger logs requests at the level Debug, outages and failed refreshes at
// Warn, and recoveries at Info. By default nothing is logged.
func WithLogger(logger *slog.Logger) Option {
	return option(logger != nil, "WithLogger needs a logger", func(s *settings) {
		s.observers = append(s.observers, func(e Event) { logEvent(logger, e) })
	})
}

func logEvent(logger *slog.Logger, e Event) {
	log := func(level slog.Level, message string, args ...any) {
		if e.Err != nil {
			args = append(args, "error", e.Err.Error())
		}
		logger.Log(context.Background(), level, message, args...)
	}
	switch e.Kind {
	case EventRequest:
		log(slog.LevelDebug, "schema registry request", "method", e.Method, "url", e.URL, "status", e.Status, "duration", e.Duration)
	case EventRefreshFailed:
		log(slog.LevelWarn, "schema registry refresh failed", "call", e.Call, "subject", e.Subject, "id", e.ID)
	case EventOutageBegan:
		log(slog.LevelWarn, "schema registry is unavailable")
	case EventOutageEnded:
		log(slog.LevelInfo, "schema registry is back", "duration", e.Duration)
	}
}

type observers []func(Event)

func (all observers) emit(e Event) {
	for _, observe := range all {
		observe(e)
	}
}
