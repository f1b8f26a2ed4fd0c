package levels_test

import (
	"fmt"

	"github.com/magicbyte/magicbyte/internal/levels"
)

func Example() {
	for _, level := range levels.All[string]() {
		demand := levels.DemandOf(level)
		fmt.Println(level, demand.Backward, demand.Forward, levels.Rivals(demand, []int{1, 2}))
	}
	fmt.Println(levels.Parse(" full-transitive"))
	// Output:
	// BACKWARD true false [2]
	// BACKWARD_TRANSITIVE true false [1 2]
	// FORWARD false true [2]
	// FORWARD_TRANSITIVE false true [1 2]
	// FULL true true [2]
	// FULL_TRANSITIVE true true [1 2]
	// NONE false false [2]
	// FULL_TRANSITIVE true
}
