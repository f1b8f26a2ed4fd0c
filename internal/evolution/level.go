package evolution

import (
	"strings"

	"github.com/magicbyte/magicbyte/internal/words"
	"github.com/magicbyte/magicbyte/registryclient"
)

// A Demand is what a compatibility level asks of a new version.
type Demand struct{ Backward, Forward, Transitive bool }

// Levels are all the compatibility levels.
var Levels = []registryclient.Level{
	registryclient.Backward, registryclient.BackwardTransitive, registryclient.Forward, registryclient.ForwardTransitive,
	registryclient.Full, registryclient.FullTransitive, registryclient.None,
}

// ParseLevel reads a level in any spelling, such as "full-transitive".
func ParseLevel(text string) (registryclient.Level, bool) {
	for _, l := range Levels {
		if words.Fold(string(l)) == words.Fold(text) {
			return l, true
		}
	}
	return "", false
}

// DemandOf returns what a level asks. One that is not known asks nothing.
func DemandOf(l registryclient.Level) Demand {
	base, transitive := strings.CutSuffix(string(l), "_TRANSITIVE")
	return Demand{Backward: base == "BACKWARD" || base == "FULL", Forward: base == "FORWARD" || base == "FULL", Transitive: transitive}
}

// With returns what d and other ask together.
func (d Demand) With(other Demand) Demand {
	return Demand{d.Backward || other.Backward, d.Forward || other.Forward, d.Transitive || other.Transitive}
}

// Covers reports whether d asks all that other does.
func (d Demand) Covers(other Demand) bool { return d.With(other) == d }
