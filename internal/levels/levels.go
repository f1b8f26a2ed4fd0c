// Package levels says what the registry's seven compatibility levels mean. It
// takes a level as any kind of string, so that the client can use it too.
package levels

import (
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/words"
)

// A Demand is what a compatibility level asks of a new version.
type Demand struct{ Backward, Forward, Transitive bool }

// All returns the levels in the registry's spelling.
func All[L ~string]() []L {
	return []L{"BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE", "NONE"}
}

// Parse reads a level in any spelling, such as "full-transitive".
func Parse[L ~string](typed L) (level L, ok bool) {
	for _, l := range All[L]() {
		if words.Fold(string(l)) == words.Fold(string(typed)) {
			return l, true
		}
	}
	return "", false
}

// DemandOf returns what a level asks.
func DemandOf[L ~string](level L) Demand {
	base, transitive := strings.CutSuffix(string(level), "_TRANSITIVE")
	return Demand{Backward: base == "BACKWARD" || base == "FULL", Forward: base == "FORWARD" || base == "FULL", Transitive: transitive}
}

// With returns what d and other ask together.
func (d Demand) With(other Demand) Demand {
	return Demand{d.Backward || other.Backward, d.Forward || other.Forward, d.Transitive || other.Transitive}
}

// Covers reports whether d asks all that other does.
func (d Demand) Covers(other Demand) bool { return d.With(other) == d }

// Rivals returns a copy of the versions, oldest first, that d holds a new one against.
func Rivals[V any](d Demand, versions []V) []V {
	if !d.Transitive {
		versions = versions[max(len(versions)-1, 0):]
	}
	return slices.Clone(versions)
}
