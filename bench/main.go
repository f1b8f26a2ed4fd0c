// Command bench times magicbyte beside its peers in one run, and prints the ratios.
//
//	go -C bench run .                  # every row
//	go -C bench run . -run 'purchase'  # the rows whose group or name matches
//	go -C bench run . -write           # also redraw docs/performance.md and its chart
//
// Before it times a row, it checks that the libraries agree on the result.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"
	"time"
)

func main() {
	pattern := flag.String("run", "", "time only the rows whose `group/name` matches this expression")
	tuned := flag.Bool("tuned", false, "leave out the rows that are held out of tuning")
	rounds := flag.Int("rounds", 9, "turns for each library; its median counts")
	slice := flag.Duration("turn", 40*time.Millisecond, "length of one turn")
	profile := flag.String("cpuprofile", "", "profile magicbyte's turns alone, into this `file`")
	write := flag.Bool("write", false, "rewrite the tables in ../docs/performance.md, and its chart")
	flag.Parse()
	match, err := regexp.Compile(*pattern)
	if err != nil || *write && (*pattern != "" || *tuned) {
		fmt.Fprintln(os.Stderr, "bench: -run takes a regular expression, and -write needs every row")
		os.Exit(2)
	}

	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	var results []result
	for r := range allRows {
		switch {
		case !match.MatchString(r.group+"/"+r.name) || *tuned && r.heldOut:
		case *profile != "":
			r.ours.run(calibrate(r.ours, *slice) * *rounds)
		default:
			fmt.Fprint(os.Stderr, ".")
			results = append(results, measure(r, *rounds, *slice))
		}
	}
	sortByGroup(results)
	for i, r := range results {
		if i == 0 || r.group != results[i-1].group {
			fmt.Printf("\n%s\n", r.group)
		}
		fmt.Println(r.line())
	}
	fmt.Printf("\n%s\n", summary(results))
	if *write {
		writeDocs(results, "../docs")
	}
}

// allRows yields each row. They are set up a few at a time, so that the garbage
// collector does not charge one row for another's data.
func allRows(yield func(row) bool) {
	for _, setUp := range slices.Concat(avroRows, interfaceRows, costRows, formatRows) {
		for _, r := range setUp() {
			if !yield(r) {
				return
			}
		}
	}
	_ = loopRows(yield) && commandRows(yield)
}

// sortByGroup keeps the groups in the order that they first appear.
func sortByGroup(results []result) {
	first := map[string]int{}
	for i, r := range slices.Backward(results) {
		first[r.group] = i
	}
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(first[a.group], first[b.group]) })
}
