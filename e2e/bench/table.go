package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// figure is one measured value. It is +Inf for a wait that never ended.
type figure struct {
	name  string
	value float64
}

// row sets bdx's figure beside a baseline's.
type row struct {
	figure
	baseline figure
}

func printTable(out io.Writer, rows []row) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "measure\tbdx\tbaseline\t\tratio")
	for _, r := range rows {
		if r.baseline.name == "" {
			fmt.Fprintf(w, "%s\t%s\t\t\t\n", r.name, number(r.value))
			continue
		}
		ratio := "-"
		if q := r.value / r.baseline.value; q > 0 && !math.IsInf(q, 0) {
			ratio = number(q)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", r.name, number(r.value), r.baseline.name, number(r.baseline.value), ratio)
	}
	return w.Flush()
}

func number(v float64) string {
	switch {
	case math.IsInf(v, 0):
		return "timed out"
	case v >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// percentile returns the nearest-rank percentile p of values.
func percentile(values []float64, p int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*p+99)/100-1]
}
