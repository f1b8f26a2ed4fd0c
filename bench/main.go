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

	rows := slices.DeleteFunc(allRows(), func(r row) bool { return !match.MatchString(r.group+"/"+r.name) || *tuned && r.heldOut })
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
		for _, r := range rows {
			r.ours.run(calibrate(r.ours, *slice) * *rounds)
		}
		return
	}
	var results []result
	for i, r := range rows {
		if i == 0 || r.group != rows[i-1].group {
			fmt.Printf("\n%s\n", r.group)
		}
		results = append(results, measure(r, *rounds, *slice))
		fmt.Println(results[i].line())
	}
	fmt.Printf("\n%s\n", summary(results))
	if *write {
		writeDocs(results, "../docs")
	}
}

// allRows returns the rows by group, in the order that the groups first appear.
func allRows() []row {
	rows := slices.Concat(avroRows(), interfaceRows(), costRows())
	first := map[string]int{}
	for i, r := range slices.Backward(rows) {
		first[r.group] = i
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(first[a.group], first[b.group]) })
	return rows
}
