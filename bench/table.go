package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// The quantities of a result. Times are compared per record, since the http load has a fixed length, not a fixed size.
func wallTime(r result) float64      { return float64(r.wall) }
func cpuTime(r result) float64       { return float64(r.cpu) }
func latency(r result) float64       { return float64(r.p99) }
func memory(r result) float64        { return float64(r.peakRSS) }
func wallPerRecord(r result) float64 { return float64(r.wall) / float64(r.records) }
func cpuPerRecord(r result) float64  { return float64(r.cpu) / float64(r.records) }

// sorted returns a quantity of each round, least first.
func (r row) sorted(quantity func(result) float64) []float64 {
	values := make([]float64, len(r.results))
	for i, result := range r.results {
		values[i] = quantity(result)
	}
	slices.Sort(values)
	return values
}

func (r row) median(quantity func(result) float64) float64 {
	values := r.sorted(quantity)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// spread is the distance from the fastest round to the slowest, as a share of the median.
func (r row) spread() float64 {
	values := r.sorted(wallPerRecord)
	return (values[len(values)-1] - values[0]) / r.median(wallPerRecord)
}

func printTable(to io.Writer, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tprogram\twall\tspread\trecords/s\tCPU\tpeak RSS\tp99\twall/weir\tCPU/weir\tRSS/weir\toutput")
	var weir row
	for _, r := range rows {
		if r.entrant.program == "weir" {
			weir = r
		}
		ratio := func(quantity func(result) float64) string {
			if r.entrant.program == "weir" || r.workload != weir.workload || weir.median(quantity) == 0 {
				return ""
			}
			return fmt.Sprintf("%.2fx", r.median(quantity)/weir.median(quantity))
		}
		cells := []string{
			r.workload, r.entrant.String(), duration(r.median(wallTime)), unlessZero("%.0f%%", 100*r.spread()),
			unlessZero("%.0f", float64(time.Second)/r.median(wallPerRecord)), duration(r.median(cpuTime)),
			unlessZero("%.0f MiB", r.median(memory)/(1<<20)), duration(r.median(latency)),
			ratio(wallPerRecord), ratio(cpuPerRecord), ratio(memory), r.output,
		}
		for i, cell := range cells {
			cells[i] = cmp.Or(cell, "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	fmt.Fprintln(table, "\nFigures are medians. A ratio above 1 is in weir's favour.")
	return table.Flush()
}

func duration(nanoseconds float64) string {
	if nanoseconds < float64(time.Second) {
		return unlessZero("%.1f ms", nanoseconds/float64(time.Millisecond))
	}
	return fmt.Sprintf("%.2f s", nanoseconds/float64(time.Second))
}

func unlessZero(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}
